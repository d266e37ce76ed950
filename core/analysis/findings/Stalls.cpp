#include "core/analysis/findings/Stalls.h"

#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

/// A process that made no call in the whole trace has them all suspected.
std::vector<TrackId> suspectedThreadsOf(const Trace& trace)
{
    const Catalog& catalog = trace.catalog();
    const Trigger& trigger = catalog.run.trigger;
    const auto callers = tracedThreadsOf(catalog);
    std::vector<TrackId> threads = tracksOfKinds(trace, {TrackKind::HostSamples});
    std::erase_if(threads, [&](TrackId id) {
        const Track& track = catalog.tracks[id];
        const Process& process = catalog.processes[track.process];
        const auto first = callers.lower_bound({track.process, 0});
        const bool hasCallers = first != callers.end() && first->first == track.process;
        return process.isHostOnly || (hasCallers && !callers.contains({track.process, track.thread})) ||
               (trigger.pid != 0 && (process.pid != trigger.pid || process.rank != trigger.rank));
    });
    return threads;
}

bool hasRunningUserOfGpu(const Catalog& catalog)
{
    return std::ranges::any_of(catalog.devices, [&](const Device& device) {
        return device.process < catalog.processes.size() && catalog.processes[device.process].leaving == Leaving::Asked;
    });
}

} // namespace

std::optional<Stall> stallOf(const Trace& trace)
{
    const Run& run = trace.catalog().run;
    const Trigger& trigger = run.trigger;
    if (trace.isExcerpt())
        return std::nullopt;
    const TimeRange whole = trace.extent();
    if (trigger.cause == Trigger::Cause::SlowStep || trigger.cause == Trigger::Cause::Hang) {
        const Time began = saturatedSum(trigger.beganUnixNs, -std::max<Time>(run.originUnixNs, 0));
        const TimeRange range{began, saturatedSum(began, trigger.took)};
        if (!range.isValid())
            return std::nullopt;
        return Stall{range, range.within(whole), trigger.cause == Trigger::Cause::SlowStep};
    }
    if ((trigger.cause != Trigger::Cause::Asked && trigger.cause != Trigger::Cause::File) ||
        run.ending != Ending::RanOn || !hasRunningUserOfGpu(trace.catalog()) || !trace.catalog().losses.empty())
        return std::nullopt;
    // The samples go on after the work has stopped.
    TimeRange silent = whole;
    for (const DeviceBusy& device : trace.devicesBusy())
        silent.start = std::max(silent.start, device.range.end);
    return silent.duration() > std::max(whole.duration() / 2, second / 2) ? std::optional(Stall{silent, silent})
                                                                          : std::nullopt;
}

Event workBefore(const Trace& trace, const Stall& stall)
{
    EventCursor cursor(trace, tracksOfKinds(trace, {TrackKind::Stream}),
                       {stall.range.start - 1, stall.range.start + 1});
    const Event* work = cursor.next();
    return work ? *work : Event();
}

std::optional<HostBlame> blameFor(const Trace& trace, const Stall& stall)
{
    HostStacks stacks(trace);
    std::map<std::tuple<TrackId, StackId, ThreadState>, HostBlame> spots;
    EventCursor cursor(trace, suspectedThreadsOf(trace), stall.range);
    while (const Event* sample = cursor.next()) {
        const Signature& signature = trace.signature(sample->signature);
        const StackId site = stacks.siteOf(signature.stack.id);
        const Time time = sample->range().within(stall.range).duration();
        HostBlame& spot = spots[{sample->track, site, stateOf(signature)}];
        spot.site = site;
        spot.sample = spot.time == 0 || time > spot.sample.duration() ? *sample : spot.sample;
        spot.state = stateOf(signature);
        spot.activity = stacks.gistOf(signature.stack.id).activity;
        spot.time = saturatedSum(spot.time, time);
    }
    std::erase_if(spots, [&](const auto& each) { return each.second.time < stall.recorded.duration() / 4; });
    // Of several threads the one that is in the user's own code counts, since a framework's workers wait in the
    // library.
    const auto best = std::ranges::max_element(spots, {}, [&](const auto& each) {
        return std::pair(stacks.gistOf(each.second.site).own != 0, each.second.time);
    });
    return best == spots.end() ? std::nullopt : std::optional(best->second);
}

} // namespace warpline
