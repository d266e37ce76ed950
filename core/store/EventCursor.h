#pragma once

#include "core/store/Trace.h"

namespace warpline {

/// Walks the events of some tracks in order, across lanes and segments. It holds one block for each lane that is
/// active at the current time, and bypasses the trace's cache.
class EventCursor {
public:
    /// The events of `tracks` that touch `range`.
    EventCursor(const Trace& trace, std::span<const TrackId> tracks, TimeRange range = TimeRange::all());

    /// The next event, valid until the following call; null after the last.
    const Event* next();
    /// The id of the event that next() returned last; 0 if it was read through a view.
    EventId id() const;

private:
    struct Run {
        const TraceLane* lane = nullptr;
        const Block* block = nullptr;
        std::vector<Event> events;
        std::size_t position = 0;
    };

    void advance();
    void openDueBlocks();

    const Trace& m_trace;
    TimeRange m_range;
    std::vector<Run> m_waiting; ///< Blocks not read yet, the earliest last.
    std::vector<Run> m_open;    ///< A heap with the earliest event at the front.
    bool m_started = false;
};

} // namespace warpline
