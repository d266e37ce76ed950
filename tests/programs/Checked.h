#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the program unless a runtime or driver call succeeded.
inline void check(int result)
{
    if (result != 0) {
        std::fprintf(stderr, "a CUDA call failed with %d\n", result);
        std::exit(1);
    }
}
