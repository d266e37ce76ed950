#pragma once

#include "core/base/Progress.h"
#include "core/model/Track.h"

namespace warpline {

class Trace;

/// Where the critical path runs on the timeline. Making one reads the trace, so it belongs off the GUI thread.
struct PathMarks {
    struct Piece {
        TimeRange range;
        std::uint32_t track = 0; ///< An index of `tracks`.
    };

    PathMarks(const Trace& trace, const Progress& progress);

    std::vector<Track> tracks;
    /// For each of those, in order. Work is marked in its stream and in the first of its views, and a thread's code in
    /// the row of its calls.
    std::vector<std::vector<TimeRange>> ranges;
    std::vector<Piece> chain; ///< Each piece once, in order.
};

} // namespace warpline
