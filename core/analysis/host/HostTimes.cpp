#include "core/analysis/host/HostTimes.h"

#include "core/analysis/host/HostWaits.h"
#include "core/derive/gaps/GapSpots.h"
#include "core/query/CallFinder.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

#include <utility>

namespace warpline {
namespace {

struct HostSum : HostTime {
    Time longestWait = 0;
};
using HostSums = std::unordered_map<std::uint64_t, HostSum>;

void reportPlace(const Progress& progress, std::uint64_t done, double before, const Event& event, TimeRange whole)
{
    if (progress && done % 4096 == 0)
        progress(before +
                 std::clamp(static_cast<double>(event.start - whole.start) / static_cast<double>(whole.duration() + 1),
                            0.0, 1.0) /
                     2);
}

void addWaits(const Trace& trace, HostSums& sums, const Progress& progress)
{
    std::vector<TrackId> views;
    for (TrackId id = 0; id < trace.tracks().size(); ++id) {
        if (trace.tracks()[id].track.kind == TrackKind::Idle)
            views.push_back(id);
    }
    const std::vector<GapSpot>& spots = gapSpotsOf(trace);
    HostWaits waits(trace);
    CallFinder calls(trace.whole());
    const auto add = [&](const SampleShare& share) {
        HostSum& sum = sums[placeKey(share.sample)];
        sum.idle = std::min(sum.idle + share.time, sum.total);
        if (share.time > sum.longestWait)
            std::tie(sum.longestWait, sum.example) = std::pair(share.time, share.sample);
    };
    const HostWaits::Visit visit = [&](const SampleShare& own, std::span<const SampleShare> awaited) {
        add(own);
        std::ranges::for_each(awaited, add);
    };
    // Several GPUs can wait for one thread at once.
    std::map<std::pair<std::uint32_t, std::uint64_t>, Time> countedUntil;
    EventCursor cursor(trace, views);
    for (std::uint64_t done = 0; const Event* gap = cursor.next(); ++done) {
        reportPlace(progress, done, 0.5, *gap, trace.extent());
        const Event* call = isOfLaunchingThread(causeOf(spots.at(indexInPass(gap->signature)).signature))
                                ? calls.callOf(*gap)
                                : nullptr;
        if (!call)
            continue;
        const TimeRange part = HostWaits::partBefore(*call, gap->range());
        const Track& thread = trace.trackOf(*call);
        if (Time& until = countedUntil.try_emplace({thread.process, thread.thread}, part.start).first->second;
            until < part.end)
            waits.forEachSample(*call, {std::max(std::exchange(until, part.end), part.start), part.end}, visit);
    }
}

void markLibrariesAtRest(const Trace& trace, std::vector<HostTime>& times)
{
    const auto callers = tracedThreadsOf(trace.catalog());
    HostStacks stacks(trace);
    for (HostTime& time : times) {
        const Signature& signature = trace.signature(time.example.signature);
        const Track& track = trace.trackOf(time.example);
        time.isLibraryAtRest = time.idle == 0 && stateOf(signature) != ThreadState::Unknown &&
                               !isWorking(stateOf(signature)) && !callers.contains({track.process, track.thread}) &&
                               stacks.gistOf(signature.stack.id).own == 0;
    }
}

} // namespace

std::vector<HostTime> hostTimesOf(const Trace& trace, const Progress& progress)
{
    HostSums sums;
    EventCursor cursor(trace.whole(), tracksOfKinds(trace, {TrackKind::HostSamples}), trace.scope());
    for (std::uint64_t done = 0; const Event* sample = cursor.next(); ++done) {
        reportPlace(progress, done, 0, *sample, trace.extent());
        if (const Time time = sample->range().within(trace.scope()).duration(); time > 0) {
            HostSum& sum = sums[placeKey(*sample)];
            sum.example = sum.total == 0 || sample->duration() > sum.example.duration() ? *sample : sum.example;
            sum.total = saturatedSum(sum.total, time);
        }
    }
    if (!sums.empty())
        addWaits(trace, sums, progress);
    std::vector<HostTime> times;
    times.reserve(sums.size());
    for (const auto& [place, sum] : sums)
        times.push_back(static_cast<const HostTime&>(sum));
    std::ranges::sort(times, {}, [](const HostTime& each) { return placeKey(each.example); });
    markLibrariesAtRest(trace, times);
    return times;
}

} // namespace warpline
