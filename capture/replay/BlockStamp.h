#pragma once

namespace warpline {

/// What the GPU notes of each block, by its number in the grid. Times are its own clock's nanoseconds.
struct BlockStamp {
    unsigned long long start;
    unsigned long long end;
    unsigned long long sm;
};

} // namespace warpline
