#include "core/derive/Projection.h"
#include "core/query/Queries.h"
#include "core/query/ThreadStates.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

class RangeProjection : public Pass {
public:
    explicit RangeProjection(const PassContext& context)
        : m_context(context),
          m_projection(context, Projected::Ranges),
          m_tracks(tracksOfKinds(context.trace, {TrackKind::Nvtx})),
          m_threads(context.trace.catalog())
    {
    }

    bool followsWork() const override { return !m_tracks.empty(); }

    void addWork(const Event& work, const Event* call) override
    {
        m_launchers.clear();
        if (call) {
            advanceTo(call->start);
            const std::optional<Thread>& thread = m_threads[call->track];
            const std::vector<Event>* open = thread ? thread->at(call->start) : nullptr;
            for (const Event& range : open ? std::span(*open) : std::span<const Event>()) {
                if (lastsThrough(range, *call))
                    m_launchers.emplace_back() = {range.signature, range.start};
            }
        }
        m_projection.add(work, m_launchers);
    }

    void finish() override { m_projection.finish(); }

private:
    using Thread = RecentStates<std::vector<Event>>; ///< The ranges that were open. They need not be nested.

    void advanceTo(Time time)
    {
        constexpr std::size_t mostOpen = 16;
        // Work is seldom queued for longer.
        constexpr Time longestWait = 10 * second;
        if (!m_cursor)
            m_next = m_cursor.emplace(m_context.trace, m_tracks, TimeRange{time - longestWait, timeLimit}).next();
        for (; m_next && m_next->start <= time; m_next = m_cursor->next()) {
            if (m_context.signatures.of(*m_next).kind != EventKind::Range)
                continue;
            std::optional<Thread>& thread = m_threads[m_next->track];
            if (!thread)
                thread.emplace(m_tracks.size() * 8);
            std::vector<Event> open;
            if (const std::vector<Event>* before = thread->at(timeLimit))
                std::ranges::copy_if(*before, std::back_inserter(open),
                                     [&](const Event& each) { return each.end > m_next->start; });
            if (open.size() == mostOpen)
                open.erase(open.begin() + (mostOpen / 2));
            open.push_back(*m_next);
            thread->add(m_next->start, std::move(open));
        }
    }

    PassContext m_context;
    Projection m_projection;
    std::vector<TrackId> m_tracks;
    ByThread<Thread> m_threads;
    std::optional<EventCursor> m_cursor;
    const Event* m_next = nullptr;
    std::vector<Projection::Launcher> m_launchers;
};

} // namespace

const PassKind rangeProjectionPass{.id = 7, .version = 1, .make = makePass<RangeProjection>};

} // namespace warpline
