#include "core/store/EventCursor.h"

namespace warpline {
namespace {

/// Within a lane, equal instants may straddle two blocks; the order of the blocks in the file then decides.
constexpr auto isLater = [](const auto& a, const auto& b) {
    const Event& ours = a.events[a.position];
    const Event& theirs = b.events[b.position];
    if (ours.start != theirs.start || ours != theirs)
        return comesBefore(theirs, ours);
    return a.block->extent.offset > b.block->extent.offset;
};

} // namespace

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

const Event* EventCursor::next()
{
    if (m_started && !m_open.empty())
        advance();
    m_started = true;
    openDueBlocks();
    if (m_open.empty())
        return nullptr;
    return &m_open.front().events[m_open.front().position];
}

EventId EventCursor::id() const
{
    const Run& run = m_open.front();
    return run.lane->firstId == 0 ? 0 : run.lane->firstId + run.block->eventsBefore + run.position;
}

void EventCursor::advance()
{
    Run& front = m_open.front();
    if (++front.position == front.events.size()) {
        std::swap(front, m_open.back());
        m_open.pop_back();
    }
    // Sift the front down. The standard library could only pop and push, at twice the cost.
    for (std::size_t parent = 0, child = 1; child < m_open.size(); parent = child, child = (2 * child) + 1) {
        if (child + 1 < m_open.size() && isLater(m_open[child], m_open[child + 1]))
            ++child;
        if (!isLater(m_open[parent], m_open[child]))
            break;
        std::swap(m_open[parent], m_open[child]);
    }
}

void EventCursor::openDueBlocks()
{
    while (!m_waiting.empty() && (m_open.empty() || m_waiting.back().block->range.start <=
                                                        m_open.front().events[m_open.front().position].start)) {
        Run run = std::move(m_waiting.back());
        m_waiting.pop_back();
        run.events = m_trace.readEvents(*run.lane, *run.block);
        while (!run.events.empty() && run.events.back().start > m_range.end)
            run.events.pop_back();
        while (run.position < run.events.size() && run.events[run.position].end < m_range.start)
            ++run.position;
        if (run.position < run.events.size()) {
            m_open.push_back(std::move(run));
            std::ranges::push_heap(m_open, isLater);
        }
    }
}

} // namespace warpline
