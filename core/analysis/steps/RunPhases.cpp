#include "core/analysis/steps/RunPhases.h"

#include "core/analysis/run/Program.h"
#include "core/store/EventCursor.h"

#include <ranges>
#include <set>

namespace warpline {
namespace {

/// What one process has of a trace's index.
struct ProcessWork {
    std::vector<const Loop*> loops; ///< Those that have steady steps.
    Time busy = 0;                  ///< This and the next are of its kernels.
    Time end = -timeLimit;
    std::optional<Time> firstKernel;
};

std::vector<ProcessWork> workByProcess(const Trace& trace)
{
    std::vector<ProcessWork> all(trace.catalog().processes.size());
    for (const Loop& loop : loopsOf(trace)) {
        if (loop.steadySteps > 0)
            all[loop.process].loops.push_back(&loop);
    }
    for (const TraceTrack& each : trace.tracks()) {
        if (each.track.kind != TrackKind::Compute || each.count == 0 || each.track.process >= all.size())
            continue;
        ProcessWork& work = all[each.track.process];
        work.busy = saturatedSum(work.busy, each.busy);
        work.end = std::max(work.end, each.range.end);
        work.firstKernel = std::min(work.firstKernel.value_or(timeLimit), each.range.start);
    }
    return all;
}

/// Tuning repeats one or two kernels for a long time. A program's own loop has more kinds of work, or its marks.
double weightOf(const Loop& loop)
{
    constexpr double varietyOfMarks = 1000;
    return static_cast<double>(loop.typical.range.duration()) * static_cast<double>(loop.steadySteps) *
           (loop.mark != 0 ? varietyOfMarks : static_cast<double>(loop.variety));
}

/// Whether its typical step has both communication and other kernels.
bool isDistributed(const Trace& trace, const Loop& loop)
{
    std::vector<TrackId> views;
    for (const TraceTrack& each : trace.tracks()) {
        if (each.track.kind == TrackKind::Communication && each.track.process == loop.process)
            views.push_back(static_cast<TrackId>(&each - trace.tracks().data()));
    }
    bool communicates = false;
    std::set<std::pair<TrackId, Time>> kernels; // One kernel can serve several parts.
    for (EventCursor cursor(trace, views, loop.typical.range); const Event* part = cursor.next();) {
        if (part->start < loop.typical.range.start || part->start >= loop.typical.range.end)
            continue;
        communicates = true;
        if (!trace.signature(part->signature).has(Flag::OnHost))
            kernels.emplace(part->track, part->start);
    }
    return communicates && loop.typical.kernels > kernels.size();
}

/// A job may first have each rank solve the whole problem alone, for reference. That takes longer than the job's own
/// loop, and says nothing about the job.
const Loop& mainLoopOf(const Trace& trace, const ProcessWork& work)
{
    constexpr double gainOfDistributed = 10;
    std::vector<std::pair<double, const Loop*>> weighed;
    weighed.reserve(work.loops.size());
    for (const Loop* loop : work.loops)
        weighed.emplace_back(weightOf(*loop), loop);
    const double most = std::ranges::max(weighed | std::views::keys);
    for (auto& [weight, loop] : weighed) {
        if (weighed.size() > 1 && weight * gainOfDistributed > most && isDistributed(trace.whole(), *loop))
            weight *= gainOfDistributed;
    }
    return *std::ranges::max_element(weighed, {}, &std::pair<double, const Loop*>::first)->second;
}

/// Whether it is the same loop, taken up again after other work.
bool resumes(const Loop& loop, const Loop& main)
{
    const auto [shorter, longer] = std::minmax({loop.typical.range.duration(), main.typical.range.duration()});
    return loop.mark == main.mark && loop.variety == main.variety && loop.typical.kernels == main.typical.kernels &&
           longer / 2 <= shorter;
}

/// One or two steps that are far longer than all others hold something that the loop does once, such as a checkpoint.
std::vector<TimeRange> oneOffStepsOf(const Trace& trace, const Loop& loop)
{
    constexpr std::size_t mostOneOffs = 2;
    constexpr std::uint64_t fewestToTell = 10;
    if (loop.outliers == 0 || loop.steadySteps < fewestToTell)
        return {};
    std::vector<TimeRange> longest;
    forEachStep(trace, loop, [&](const Event& bar) {
        if (bar.start >= loop.steady.start &&
            (longest.size() <= mostOneOffs || bar.duration() > longest.back().duration())) {
            longest.push_back(bar.range());
            std::ranges::stable_sort(longest, std::greater(), &TimeRange::duration);
            longest.resize(std::min(longest.size(), mostOneOffs + 1));
        }
        return true;
    });
    const Time usual = longest.empty() ? 0 : longest.back().duration();
    std::erase_if(longest, [&](TimeRange step) { return step.duration() / 3 <= usual; });
    std::ranges::sort(longest, {}, &TimeRange::start);
    return longest;
}

/// A few rounds of setting up, or of checking the result, repeat too.
bool matters(const std::vector<const Loop*>& parts, const ProcessWork& work)
{
    constexpr std::uint64_t richStep = 8;
    Time time = 0;
    Time busy = 0;
    for (const Loop* part : parts) {
        time = saturatedSum(time, part->steady.duration());
        busy = saturatedSum(busy, part->busy);
    }
    const Loop& first = *parts.front();
    const bool fillsTheRest = time >= (work.end - first.steady.start) / 10;
    return first.mark != 0 || busy >= work.busy / 10 ||
           (fillsTheRest && (busy >= work.busy / 50 || first.variety >= richStep));
}

ProcessPhases phasesOf(const Trace& trace, const ProcessWork& work, bool mayTune)
{
    ProcessPhases phases{.firstKernel = work.firstKernel.value_or(-timeLimit)};
    if (work.loops.empty())
        return phases;
    const Loop& main = mainLoopOf(trace, work);
    std::vector<const Loop*> parts = work.loops;
    std::erase_if(parts, [&](const Loop* loop) { return !resumes(*loop, main); });
    if (!trace.isExcerpt() && !matters(parts, work))
        return phases;
    phases.loop = &main;
    phases.weight = weightOf(main);
    for (const Loop* part : parts) {
        phases.steady.push_back(part->steady);
        phases.steps += part->steadySteps;
        phases.idle = saturatedSum(phases.idle, std::max(part->steady.duration() - part->busy, Time{0}));
        phases.outliers += part->outliers;
        for (const TimeRange step : oneOffStepsOf(trace, *part)) {
            phases.steady.back().end = step.start;
            phases.steady.push_back({step.end, part->steady.end});
            --phases.steps;
            ++phases.oneOffSteps;
        }
    }
    for (const TimeRange stretch : phases.steady)
        phases.time = saturatedSum(phases.time, stretch.duration());
    // Frameworks tune in loops of one or two kernels, or briefly. Any other earlier loop is a part of the work.
    const auto first = std::ranges::find_if(work.loops, [&](const Loop* loop) {
        // Not by its whole length, in which a tuner also compiles.
        const bool isBrief = loop->typical.range.duration() < second / static_cast<Time>(loop->steadySteps);
        const bool mayBeTuning = mayTune && (loop->variety <= 2 || isBrief);
        return loop == parts.front() || (!mayBeTuning && loop->steady.duration() >= phases.time / 10);
    });
    phases.startUpEnd = (*first)->steady.start;
    return phases;
}

} // namespace

Phase ProcessPhases::at(Time moment) const
{
    const auto stretch = std::ranges::upper_bound(steady, moment, {}, &TimeRange::end);
    if (stretch != steady.end() && stretch->start <= moment)
        return Phase::Loop;
    return moment < startUpEnd.value_or(firstKernel) ? Phase::StartUp : Phase::Rest;
}

Phase ProcessPhases::ofGap(const Event& gap, const Signature& signature) const
{
    if (loop || startUpEnd)
        return at(gap.start + (gap.duration() / 2));
    return signature.has(Flag::StartUp) ? Phase::StartUp : Phase::Rest;
}

RunPhases::RunPhases(const Trace& trace) : m_trace(trace)
{
    const bool mayTune = loopsOf(trace.whole()).size() > 1 && programOf(trace).isPython();
    for (const ProcessWork& work : workByProcess(trace.whole()))
        m_processes.push_back(phasesOf(trace.whole(), work, mayTune));
    if (trace.isExcerpt()) {
        auto whole = m_processes.begin();
        for (const ProcessWork& work : workByProcess(trace)) {
            ProcessPhases part = phasesOf(trace, work, mayTune);
            part.startUpEnd = whole->startUpEnd;
            part.firstKernel = whole->firstKernel;
            *whole++ = std::move(part);
        }
    }
    m_processes.emplace_back();
    for (const Gpu& gpu : trace.gpus()) {
        const auto leader = std::ranges::max_element(
            gpu.streams, {}, [&](TrackId stream) { return ofProcess(trace.catalog().tracks[stream].process).weight; });
        m_leaders.push_back(leader == gpu.streams.end() ? m_processes.size() - 1
                                                        : trace.catalog().tracks[*leader].process);
    }
}

const ProcessPhases& RunPhases::of(const Gpu& gpu) const
{
    return m_processes[m_leaders.at(static_cast<std::size_t>(&gpu - m_trace.gpus().data()))];
}

const ProcessPhases& RunPhases::main() const
{
    return *std::ranges::max_element(m_processes, {}, &ProcessPhases::weight);
}

bool RunPhases::isStartUp(const Step& step) const
{
    return step.isStartUp || step.range.start < ofProcess(loopsOf(m_trace).at(step.loop).process).startUpEnd;
}

bool RunPhases::isStartUp(const Event& gap) const
{
    const Gpu* gpu = m_trace.gpuOf(gap.track);
    return gpu && of(*gpu).ofGap(gap, m_trace.signature(gap.signature)) == Phase::StartUp;
}

std::optional<TrackId> stepsViewOf(const Trace& trace, std::uint32_t process)
{
    return trace.find({.kind = TrackKind::Steps, .process = process});
}

void forEachStep(const Trace& trace, const Loop& loop, const std::function<bool(const Event&)>& visit)
{
    const std::optional<TrackId> view = stepsViewOf(trace, loop.process);
    if (!view)
        return;
    const auto index = static_cast<std::uint32_t>(&loop - loopsOf(trace).data());
    for (EventCursor cursor(trace, std::array{*view}, loop.range); const Event* bar = cursor.next();) {
        if (trace.signature(bar->signature).category == index && !visit(*bar))
            return;
    }
}

} // namespace warpline
