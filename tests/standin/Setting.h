#pragma once

#include "tests/support/Sandbox.h"

namespace warpline::test {

/// The variables that make a process find the stand-in where it looks for the driver and for CUPTI.
inline std::vector<std::string> standInEnvironment()
{
    return {"LD_LIBRARY_PATH=" + testFile("standin"), "WARPLINE_CUPTI=" + testFile("standin/libcuda.so.1")};
}

} // namespace warpline::test
