#pragma once

#include "core/analysis/steps/StepComparison.h"

#include <map>

namespace warpline {

/// One side of a StepComparison.
struct StepProfile {
    /// The text is a name without its spaces.
    using Key = std::tuple<StepChange::Part, EventKind, GapCause, std::string>;

    std::uint64_t steps = 0;
    TimeRange typical;
    StepShare whole;
    std::map<Key, StepShare> shares;
    std::vector<Event> work; ///< Of the typical step.
    std::vector<Key> keys;   ///< Of that work.
};

/// Nothing if it has no main loop.
std::optional<StepProfile> stepProfileOf(const Trace& trace, StepGrouping by, const Progress& progress);

} // namespace warpline
