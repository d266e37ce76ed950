#pragma once

#include "core/analysis/Details.h"
#include "core/analysis/Rows.h"
#include "core/analysis/Summary.h"

namespace warpline {

/// A trace with all that the window needs of it at once. It is made off the GUI thread and never changes.
struct OpenedTrace {
    explicit OpenedTrace(std::shared_ptr<const Trace> opened);

    /// All events, with a margin.
    TimeRange wholeView() const;
    /// The GPU's work, with a margin; all events if there is none. CUDA's start-up often takes far longer.
    TimeRange workView() const;

    std::shared_ptr<const Trace> trace;
    std::vector<Row> rows;
    Summary summary;
    Details details;
};

/// The selected event and the other end of its launch.
struct Selection {
    /// A bar to be marked. Work has one in its stream's row and in each view.
    struct Bar {
        TimeRange range;
        TrackId track = 0;
        std::uint32_t depth = 0;
        bool isSelected = false; ///< Otherwise it is linked to what is.
        bool isCall = false;
        std::size_t piece = 0; ///< Which of the launch's pieces of work.
    };

    /// Reads the trace, so it belongs off the GUI thread.
    Selection(const Trace& trace, const Event& selected, TrackId clicked);

    Event event;
    TrackId clickedTrack;
    Details details;
    std::vector<Bar> bars;
};

/// `range` with room on both sides.
TimeRange withMargin(TimeRange range, double share = 0.02);

} // namespace warpline
