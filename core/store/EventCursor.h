#pragma once

#include "core/store/Trace.h"

#include <deque>

namespace warpline {

/// Walks the events of some tracks in order, across lanes and segments. It holds one block for each lane that is
/// active at the current time, and bypasses the trace's cache.
class EventCursor {
public:
    /// The events of `tracks` that touch `range`.
    EventCursor(const Trace& trace, std::span<const TrackId> tracks, TimeRange range = TimeRange::all());

    /// The next event, valid until the following call; null after the last.
    const Event* next()
    {
        if (m_started && !m_heads.empty())
            advance();
        m_started = true;
        if (!m_waiting.empty() && (m_heads.empty() || m_waiting.back().block->range.start <= m_heads.front().start))
            openDueBlocks();
        return m_heads.empty() ? nullptr : m_heads.front().event;
    }
    /// The id of the event that next() returned last; 0 if it was read through a view.
    EventId id() const;

private:
    struct Run {
        const TraceLane* lane = nullptr;
        const Block* block = nullptr;
        std::vector<Event> events;
    };
    /// Small, as the heap moves it about.
    struct Head {
        Time start = 0;
        const Event* event = nullptr;
        Run* run = nullptr;
    };

    static bool isLater(const Head& a, const Head& b);
    void advance();
    void openDueBlocks();

    const Trace& m_trace;
    TimeRange m_range;
    std::vector<Run> m_waiting; ///< Blocks not read yet, the earliest last.
    std::deque<Run> m_runs;
    std::vector<Run*> m_spareRuns;
    std::vector<Head> m_heads; ///< A heap with the earliest event at the front.
    bool m_started = false;
};

} // namespace warpline
