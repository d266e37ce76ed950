#pragma once

#include "core/base/Progress.h"
#include "core/model/Track.h"

#include <map>

namespace warpline {

class Trace;

/// Where the critical path runs on the timeline. Making one reads the trace, so it belongs off the GUI thread.
struct PathMarks {
    struct Piece {
        TimeRange range;
        std::uint32_t track = 0; ///< An index of `tracks`.
    };

    PathMarks(const Trace& trace, const Progress& progress);

    /// Whether work of that stream is on the path within `range`.
    bool hasWorkIn(TrackId stream, TimeRange range) const;

    std::vector<Track> tracks;
    /// For each of those, in order. Work is marked in its stream and in its views, and a thread's code in
    /// the row of its calls.
    std::vector<std::vector<TimeRange>> ranges;
    std::vector<Piece> chain;                 ///< Each piece once, in order.
    std::map<TrackId, std::uint32_t> streams; ///< Their places in `tracks`.
};

} // namespace warpline
