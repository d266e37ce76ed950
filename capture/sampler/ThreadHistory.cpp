#include "capture/sampler/ThreadHistory.h"

#include <ranges>
#include <utility>

namespace warpline {
namespace {

/// The usual period of a control group's quota, and so the longest that a thread is usually kept from running.
constexpr Time heldBackFor = 100 * millisecond;

} // namespace

void ThreadHistory::addLook(Sighting seen, const Doing& doing, const Scheduling& scheduling)
{
    m_unplacedWaiting += scheduling.waited - m_scheduling.value_or(scheduling).waited;
    m_scheduling = scheduling;
    payOffWaiting();
    // The wall clock can be set back.
    if (m_looks.empty() || seen.time > m_looks.back().time)
        m_looks.push_back(
            {seen, m_looks.empty() ? m_interval : seen.time - m_looks.back().time, scheduling.ran, doing});
}

void ThreadHistory::addSnapshot(Sighting seen, Time ran, Doing::Stack stack)
{
    m_lastSnapshot = seen.time;
    (isInBeat(seen) ? m_inBeats : m_snapshots).push_back({seen, 0, ran, {.stack = std::move(stack)}});
}

bool ThreadHistory::hasSnapshotFor(Sighting seen) const
{
    if (!m_inBeats.empty() && standsInBeat(m_inBeats.back(), seen))
        return true;
    return !m_snapshots.empty() && m_snapshots.back().beat == seen.beat &&
           seen.time - m_snapshots.back().time <= reach();
}

void ThreadHistory::payOffWaiting()
{
    for (Look& look : std::views::reverse(m_looks)) {
        if (!isWorking(look.doing.state) || m_unplacedWaiting < look.length / 2)
            break;
        if (std::exchange(look.doing.state, ThreadState::NoCore) != ThreadState::NoCore)
            m_unplacedWaiting -= look.length;
    }
    m_unplacedWaiting = std::min(m_unplacedWaiting, m_interval);
}

Doing::Stack ThreadHistory::stackFor(const Look& look)
{
    const auto distanceOf = [&](const Look& snapshot) { return std::abs(snapshot.time - look.time); };
    while (m_inBeats.size() > 1 && distanceOf(m_inBeats[1]) <= distanceOf(m_inBeats[0]))
        m_inBeats.pop_front();
    while (!m_snapshots.empty() && m_snapshots.front().beat < look.beat)
        m_snapshots.pop_front();
    while (m_snapshots.size() > 1 && m_snapshots[1].beat == look.beat &&
           distanceOf(m_snapshots[1]) <= distanceOf(m_snapshots[0]))
        m_snapshots.pop_front();
    if (isInBeat(look) || m_snapshots.empty() || m_snapshots.front().beat != look.beat)
        return !m_inBeats.empty() && standsInBeat(m_inBeats.front(), look) ? m_inBeats.front().doing.stack
                                                                           : look.doing.stack;
    // A thread gets no further while it has no core.
    const bool hasStayed = !look.doing.stack && m_lackedCoreAt > look.time - heldBackFor &&
                           std::abs(look.ran - m_snapshots.front().ran) <= reach();
    return distanceOf(m_snapshots.front()) <= reach() || hasStayed ? m_snapshots.front().doing.stack : look.doing.stack;
}

void ThreadHistory::settle(Look look, Time end, std::vector<Stretch>& done)
{
    m_lackedCoreAt = look.doing.state == ThreadState::NoCore ? look.time : m_lackedCoreAt;
    if (isWorking(look.doing.state))
        look.doing.stack = stackFor(look);
    const Time start = m_open ? m_open->range.end : look.time - (m_interval / 2);
    if (m_open && m_open->doing == look.doing && m_open->range.duration() < second) {
        m_open->range.end = end;
        return;
    }
    if (m_open)
        done.push_back(std::move(*m_open));
    m_open = Stretch{{start, end}, std::move(look.doing)};
}

std::vector<Stretch> ThreadHistory::take(Time now)
{
    std::vector<Stretch> done;
    for (; m_looks.size() > 1 && m_looks[1].time < now - heldBackFor; m_looks.pop_front()) {
        Look& look = m_looks.front();
        // Its wait is not over, so the kernel has not counted it yet.
        if (const Look& last = m_looks.back(); look.doing.state == ThreadState::Running && look.ran > 0 &&
                                               look.ran == last.ran && isWorking(last.doing.state) &&
                                               last.time - look.time > heldBackFor / 2) {
            look.doing.state = ThreadState::NoCore;
            m_unplacedWaiting -= look.length;
        }
        settle(look, look.time + (m_looks[1].length / 2), done);
    }
    return done;
}

std::vector<Stretch> ThreadHistory::finish()
{
    std::vector<Stretch> done;
    for (; !m_looks.empty(); m_looks.pop_front())
        settle(m_looks.front(), m_looks.front().time + ((m_looks.size() > 1 ? m_looks[1].length : m_interval) / 2),
               done);
    if (m_open)
        done.push_back(std::move(*m_open));
    *this = ThreadHistory(m_interval);
    return done;
}

} // namespace warpline
