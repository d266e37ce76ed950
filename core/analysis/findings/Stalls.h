#pragma once

#include "core/analysis/host/Blame.h"

namespace warpline {

/// The slow step that a trace was saved for, or the stretch at the end of a triggered one in which no work finished.
struct Stall {
    TimeRange range;
    TimeRange recorded; ///< The part of it that the trace has.
    bool isSlowStep = false;
};

std::optional<Stall> stallOf(const Trace& trace);

/// The work at which it begins. Empty if the trace does not reach back so far.
Event workBefore(const Trace& trace, const Stall& stall);

/// The line and state that have most of its time, in a thread that uses CUDA. Its sample is the longest there.
std::optional<HostBlame> blameFor(const Trace& trace, const Stall& stall);

} // namespace warpline
