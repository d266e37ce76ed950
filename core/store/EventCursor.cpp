#include "core/store/EventCursor.h"

namespace warpline {

EventCursor::EventCursor(const Trace& trace, std::span<const TrackId> tracks, TimeRange range)
    : m_trace(trace), m_range(range)
{
    for (const TrackId track : tracks) {
        for (const TraceLane& lane : trace.tracks().at(track).lanes) {
            for (const Block& block : lane.blocksIn(range))
                m_waiting.push_back({.lane = &lane, .block = &block});
        }
    }
    std::ranges::sort(m_waiting, std::greater(), [](const Run& run) { return run.block->range.start; });
}

EventId EventCursor::id() const
{
    const auto& [start, event, run] = m_heads.front();
    return run->lane->firstId == 0
               ? 0
               : run->lane->firstId + run->block->eventsBefore + static_cast<EventId>(event - run->events.data());
}

/// Within a lane, equal instants may straddle two blocks; the order of the blocks in the file then decides.
inline bool EventCursor::isLater(const Head& a, const Head& b)
{
    if (a.start != b.start) [[likely]]
        return a.start > b.start;
    return *a.event != *b.event ? comesBefore(*b.event, *a.event)
                                : a.run->block->extent.offset > b.run->block->extent.offset;
}

void EventCursor::advance()
{
    Head moved = m_heads.front();
    if (moved.event != &moved.run->events.back()) {
        moved.start = (++moved.event)->start;
        __builtin_prefetch(moved.event + 1);
    } else {
        moved.run->events = std::vector<Event>();
        m_spareRuns.push_back(moved.run);
        moved = m_heads.back();
        m_heads.pop_back();
        if (m_heads.empty())
            return;
    }
    // Sift it down from the front. The standard library could only pop and push, at twice the cost.
    std::size_t hole = 0;
    for (std::size_t child = 1; child < m_heads.size(); hole = child, child = (2 * child) + 1) {
        child += static_cast<std::size_t>(child + 1 < m_heads.size() && isLater(m_heads[child], m_heads[child + 1]));
        if (!isLater(moved, m_heads[child]))
            break;
        m_heads[hole] = m_heads[child];
    }
    m_heads[hole] = moved;
}

void EventCursor::openDueBlocks()
{
    while (!m_waiting.empty() && (m_heads.empty() || m_waiting.back().block->range.start <= m_heads.front().start)) {
        Run run = std::move(m_waiting.back());
        m_waiting.pop_back();
        run.events = m_trace.readEvents(*run.lane, *run.block);
        while (!run.events.empty() && run.events.back().start > m_range.end)
            run.events.pop_back();
        const auto first =
            std::ranges::find_if(run.events, [&](const Event& event) { return event.end >= m_range.start; });
        if (first == run.events.end())
            continue;
        if (m_spareRuns.empty())
            m_spareRuns.push_back(&m_runs.emplace_back());
        m_heads.push_back({first->start, &*first, m_spareRuns.back()});
        *m_spareRuns.back() = std::move(run); // Its events stay where they are.
        m_spareRuns.pop_back();
        std::ranges::push_heap(m_heads, isLater);
    }
}

} // namespace warpline
