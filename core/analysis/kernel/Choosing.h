#pragma once

// Which launches to analyse, and how to know them again in another run.

#include "core/model/LaunchKey.h"
#include "core/store/Trace.h"

#include <functional>

namespace warpline {

struct LaunchChoice {
    std::function<bool(const std::string&)> names; ///< Empty for the costliest kernels.
    std::size_t mostKernels = 10;                  ///< Without `names`.
    std::uint64_t skip = 0;                        ///< These two count the launches of each kernel.
    std::uint64_t count = 2;
};

/// Nodes of graphs are left out: they have no launch of their own to measure.
std::vector<Event> chooseLaunches(const Trace& trace, const LaunchChoice& choice);

/// One for each of `launches`.
std::vector<LaunchKey> keysOf(const Trace& trace, const std::vector<Event>& launches);

/// Why the event cannot be analysed, worded as an error. Empty if it can.
std::string obstacleTo(const Trace& trace, const Event& event);

} // namespace warpline
