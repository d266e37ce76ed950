#include "core/analysis/steps/LoopWatch.h"

#include <utility>

namespace warpline {
namespace {

constexpr std::size_t stepsRemembered = 64;
constexpr std::size_t fewestStepsToJudge = 8;
/// Setting up has short loops of its own, with long pauses after them.
constexpr Time shortestLoop = second;
/// Any thread is held up for tens of milliseconds now and then.
constexpr Time leastDelay = 100 * millisecond;
constexpr std::size_t mostUnexplainedBeats = std::size_t{1} << 17;

} // namespace

void LoopWatch::add(const Event& event)
{
    ++m_eventCount;
    const Track& track = m_dictionary.tracks().at(event.track);
    if (track.kind != TrackKind::Stream || !event.range().isValid())
        return;
    const Signature& signature = m_dictionary.signatures().at(event.signature);
    Loop& loop = m_loops[track.process];
    if (loop.hangs)
        loop.longestPause = std::max(loop.longestPause, event.end - loop.lastEnd);
    loop.lastEnd = std::max(loop.lastEnd, event.end);
    m_lastEnd = std::max(m_lastEnd, event.end);
    if (signature.graph != 0 ? std::exchange(loop.lastGraph, event.correlation) != event.correlation
                             : signature.kind == EventKind::Kernel)
        loop.arrived.push_back({.start = event.start, .name = signature.name, .stream = event.track, .isBeat = true});
}

void LoopWatch::addLoss(const Loss& loss)
{
    if (const auto loop = m_loops.find(loss.process); loop != m_loops.end() && loss.kind == LossKind::Dropped)
        loop->second.lostAt = loss.noticedUnixNs;
}

std::optional<Time> LoopWatch::Loop::usualStep() const
{
    if (steps.size() < fewestStepsToJudge || stepBegan - began < shortestLoop)
        return std::nullopt;
    return medianOf(std::vector(steps.begin(), steps.end()));
}

Time LoopWatch::slowFrom(Time usual) const
{
    return std::max(static_cast<Time>(m_factor * static_cast<double>(usual)), usual + leastDelay);
}

std::optional<Trigger> LoopWatch::follow(Loop& loop, const Piece& beat) const
{
    ++loop.sinceNamesake;
    const bool isNamesake = loop.anchor && beat.name == loop.anchor->name;
    const std::uint32_t distance = isNamesake ? std::exchange(loop.sinceNamesake, 0) : 0;
    if (!loop.anchor || !isNamesake || (loop.anchor->distance != 0 && distance != loop.anchor->distance)) {
        loop.unexplained.push_back(beat);
        return std::nullopt;
    }
    loop.unexplained.clear();
    const Time step = beat.start - loop.stepBegan;
    if (loop.stepBegan == 0)
        loop.began = loop.stepBegan = beat.start;
    if (beat.start <= loop.stepBegan)
        return std::nullopt;
    std::optional<Trigger> found;
    // One that is like a recent one, or like an earlier hang, is a part of the loop. One that hung has been told of.
    if (const std::optional<Time> usual =
            step > leastDelay && !std::exchange(loop.hangs, false) ? loop.usualStep() : std::nullopt;
        usual && loop.stepBegan >= loop.lostAt && step >= slowFrom(*usual) &&
        step > std::ranges::max(loop.steps) * 3 / 2 && std::abs(step - loop.longestPause) > loop.longestPause / 2)
        found = Trigger{Trigger::Cause::SlowStep, step, *usual, loop.stepBegan};
    loop.stepBegan = beat.start;
    loop.steps.push_back(step);
    if (loop.steps.size() > stepsRemembered)
        loop.steps.pop_front();
    return found;
}

/// A loop that has not come round for many of its lengths is over, unless no other has taken its place.
void LoopWatch::searchAnchor(Loop& loop, Time now)
{
    std::vector<Piece>& beats = loop.unexplained;
    if (beats.size() > mostUnexplainedBeats)
        beats.erase(beats.begin(), beats.end() - mostUnexplainedBeats);
    if (beats.size() < fewestSteps * (loop.anchor ? loop.anchor->period : 1) || now - loop.searchedAt < second / 2)
        return;
    loop.searchedAt = now;
    if (const std::optional<Anchor> anchor = findAnchor(beats, beatsOf(beats))) {
        loop.anchor = anchor;
        loop.steps.clear();
        loop.stepBegan = 0;
        loop.hangs = false;
        loop.arrived.insert(loop.arrived.begin(), beats.begin(), beats.end());
        beats.clear();
    }
}

std::optional<Trigger> LoopWatch::judgeSilence(Loop& loop, const Process& process, Time now) const
{
    const Time idle = now - loop.lastEnd;
    if (process.complete && loop.endSeenAt == 0)
        loop.endSeenAt = now;
    if (idle < m_patience)
        return std::nullopt;
    if (process.complete) {
        const bool matters = process.leaving == Leaving::Signal || (loop.lastEnd == m_lastEnd && !loop.hangs);
        // The whole program may be ending, and that has a trace of its own.
        return matters && now - loop.endSeenAt >= m_patience / 2 && !std::exchange(loop.isEndTold, true)
                   ? std::optional(Trigger{Trigger::Cause::ProcessEnd, idle, 0, loop.lastEnd})
                   : std::nullopt;
    }
    const std::optional<Time> usual = loop.usualStep();
    return usual && idle >= std::max(slowFrom(*usual), loop.longestPause * 3 / 2) && !std::exchange(loop.hangs, true)
               ? std::optional(Trigger{Trigger::Cause::Hang, idle, *usual, loop.lastEnd})
               : std::nullopt;
}

std::optional<Trigger> LoopWatch::review(Time now)
{
    std::optional<Trigger> worst;
    for (auto& [index, loop] : m_loops) {
        const Process& process = m_catalog.processes.at(index);
        const auto consider = [&](std::optional<Trigger> found) {
            if (!found || (worst && found->took <= worst->took))
                return;
            found->pid = process.pid;
            found->rank = process.rank;
            worst = std::move(found);
        };
        searchAnchor(loop, now);
        std::ranges::stable_sort(loop.arrived, {}, &Piece::start);
        const auto due = std::ranges::upper_bound(loop.arrived, now, {}, &Piece::start);
        std::for_each(loop.arrived.begin(), due, [&, &own = loop](const Piece& beat) { consider(follow(own, beat)); });
        loop.arrived.erase(loop.arrived.begin(), due);
        consider(judgeSilence(loop, process, now));
    }
    return worst;
}

} // namespace warpline
