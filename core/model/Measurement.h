#pragma once

#include <cstdint>
#include <vector>

namespace warpline {

struct Reading {
    std::uint32_t metric = 0; ///< Index in Catalog::metrics.
    double value = 0;

    bool operator==(const Reading&) const = default;
};

/// What the hardware's counters said of one kernel launch.
struct Measurement {
    std::uint32_t process = 0;
    std::uint64_t correlation = 0;
    std::vector<Reading> readings;

    bool operator==(const Measurement&) const = default;
};

} // namespace warpline
