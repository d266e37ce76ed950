#include "capture/sampler/ThreadHistory.h"

#include <ranges>
#include <utility>

namespace warpline {
namespace {

/// The usual period of a control group's quota, and so the longest that a thread is usually kept from running.
constexpr Time heldBackFor = 100 * millisecond;

} // namespace

void ThreadHistory::addLook(Time time, const Doing& doing, const Scheduling& scheduling)
{
    m_unplacedWaiting += scheduling.waited - m_scheduling.value_or(scheduling).waited;
    m_scheduling = scheduling;
    payOffWaiting();
    // The wall clock can be set back.
    if (m_looks.empty() || time > m_looks.back().time)
        m_looks.push_back({time, m_looks.empty() ? m_interval : time - m_looks.back().time, scheduling.ran, doing});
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
    const auto distanceOf = [&](std::size_t index) { return std::abs(m_snapshots[index].time - look.time); };
    while (m_snapshots.size() > 1 && distanceOf(1) <= distanceOf(0))
        m_snapshots.pop_front();
    if (m_snapshots.empty())
        return look.doing.stack;
    // A thread gets no further while it has no core.
    const bool hasStayed = !look.doing.stack && m_lackedCoreAt > look.time - heldBackFor &&
                           std::abs(look.ran - m_snapshots.front().ran) <= reach();
    return distanceOf(0) <= reach() || hasStayed ? m_snapshots.front().doing.stack : look.doing.stack;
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
