#pragma once

// Ranges of time that are in order and do not overlap.

#include "core/base/Time.h"

#include <algorithm>
#include <span>
#include <vector>

namespace warpline {

/// In order of start.
inline void addToUnion(std::vector<TimeRange>& stretches, TimeRange range)
{
    if (!stretches.empty() && stretches.back().end >= range.start)
        stretches.back().end = std::max(stretches.back().end, range.end);
    else
        stretches.push_back(range);
}

/// How much of `range` lies in them.
inline Time timeWithin(std::span<const TimeRange> stretches, TimeRange range)
{
    Time time = 0;
    for (auto each = std::ranges::upper_bound(stretches, range.start, {}, &TimeRange::end);
         each != stretches.end() && each->start < range.end; ++each)
        time += each->within(range).duration();
    return time;
}

} // namespace warpline
