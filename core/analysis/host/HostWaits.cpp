#include "core/analysis/host/HostWaits.h"

#include "core/query/Queries.h"

#include <set>

namespace warpline {
namespace {

bool waitsForOthers(const Signature& sample)
{
    return stateOf(sample) == ThreadState::Lock || stateOf(sample) == ThreadState::Gil ||
           (stateOf(sample) == ThreadState::Io &&
            (blockedOnOf(sample) == BlockedOn::Pipe || blockedOnOf(sample) == BlockedOn::Child));
}

} // namespace

HostWaits::HostWaits(const Trace& trace) : m_trace(trace.whole()), m_stacks(m_trace)
{
    for (const TrackId track : tracksOfKinds(m_trace, {TrackKind::HostSamples}))
        m_threads[keyOf(m_trace.catalog().tracks[track])].push_back(track);
}

/// Not by the index of the process, of which an exec makes two.
HostWaits::ThreadKey HostWaits::keyOf(const Track& track) const
{
    const Process& process = m_trace.catalog().processes[track.process];
    return {process.host, process.pid, track.thread};
}

EventWindow& HostWaits::familyOf(std::uint32_t process)
{
    if (const auto known = m_families.find(process); known != m_families.end())
        return known->second;
    const Process& head = m_trace.catalog().processes[process];
    std::multimap<std::uint32_t, std::uint32_t> children;
    for (const Process& each : m_trace.catalog().processes) {
        if (each.host == head.host && each.parentPid != 0)
            children.emplace(each.parentPid, each.pid);
    }
    std::set<std::uint32_t> seen{head.pid};
    std::vector<TrackId> tracks;
    for (std::vector<std::uint32_t> pids{head.pid}; !pids.empty();) {
        const std::uint32_t pid = pids.back();
        pids.pop_back();
        for (auto thread = m_threads.lower_bound({head.host, pid, 0});
             thread != m_threads.end() && thread->first < ThreadKey(head.host, pid, ~std::uint64_t{0}); ++thread)
            std::ranges::copy(thread->second, std::back_inserter(tracks));
        while (const auto child = children.extract(pid)) {
            if (seen.insert(child.mapped()).second)
                pids.push_back(child.mapped());
        }
    }
    return m_families.try_emplace(process, m_trace, tracks).first->second;
}

/// A worker can also be slow because it sleeps or reads. Then that ends before the wait does, unlike the sleep of a
/// thread that only keeps watch.
bool HostWaits::mayBeAwaited(const Event& sample, TimeRange wait)
{
    const Signature& signature = m_trace.signature(sample.signature);
    const ThreadState state = stateOf(signature);
    if (isWorking(state))
        return true;
    return (state == ThreadState::Sleeping || state == ThreadState::Io) && !waitsForOthers(signature) &&
           m_stacks.gistOf(signature.stack.id).own != 0 &&
           sample.end <= wait.end + (2 * m_trace.catalog().run.hostInterval);
}

/// That is hardly chance, whereas a thread that works all the time may be a bystander.
bool HostWaits::isBlockedInStep(const Event& sample, TimeRange wait) const
{
    const Time slack = std::min(2 * m_trace.catalog().run.hostInterval, wait.duration() / 4);
    return !isWorking(stateOf(m_trace.signature(sample.signature))) && std::abs(sample.start - wait.start) <= slack &&
           std::abs(sample.end - wait.end) <= slack;
}

std::vector<SampleShare> HostWaits::awaitedBy(const Event& blocked, TimeRange range)
{
    const Signature& signature = m_trace.signature(blocked.signature);
    if (range.duration() < millisecond || !waitsForOthers(signature) || m_stacks.gistOf(signature.stack.id).isInCuda)
        return {};
    const std::uint64_t holder = stateOf(signature) == ThreadState::Gil ? blocked.gilHolder() : 0;
    struct Candidate {
        Time time = 0;
        bool runsOwnCode = false;
        bool isInStep = false; ///< It was blocked from when the wait began until it ended.
    };
    std::map<TrackId, Candidate> candidates;
    std::vector<SampleShare> shares;
    for (const Event& sample : familyOf(m_trace.trackOf(blocked).process).gather(range)) {
        const Time time = sample.range().within(range).duration();
        if (time == 0 || sample.track == blocked.track ||
            (holder != 0 ? m_trace.trackOf(sample).thread != holder : !mayBeAwaited(sample, range)))
            continue;
        shares.push_back({sample, time});
        Candidate& candidate = candidates[sample.track];
        candidate.time += time;
        candidate.isInStep = candidate.isInStep || isBlockedInStep(sample, range);
        candidate.runsOwnCode =
            candidate.runsOwnCode || m_stacks.gistOf(m_trace.signature(sample.signature).stack.id).own != 0;
    }
    std::erase_if(candidates, [&](const auto& each) { return each.second.time < range.duration() / 3; });
    if (std::ranges::any_of(candidates, [](const auto& each) { return each.second.isInStep; }))
        std::erase_if(candidates, [](const auto& each) { return !each.second.isInStep; });
    // A library's threads may only be spinning.
    if (std::ranges::any_of(candidates, [](const auto& each) { return each.second.runsOwnCode; }))
        std::erase_if(candidates, [](const auto& each) { return !each.second.runsOwnCode; });
    std::erase_if(shares, [&](const SampleShare& share) { return !candidates.contains(share.sample.track); });
    return shares;
}

void HostWaits::forEachSample(const Event& call, TimeRange range, const Visit& visit)
{
    auto window = m_windows.find(call.track);
    if (window == m_windows.end()) {
        const auto tracks = m_threads.find(keyOf(m_trace.trackOf(call)));
        window = m_windows
                     .try_emplace(call.track, m_trace,
                                  tracks == m_threads.end() ? std::span<const TrackId>() : tracks->second)
                     .first;
    }
    if (window->second.isEmpty())
        return;
    for (const Event& sample : window->second.gather(range)) {
        if (const TimeRange part = sample.range().within(range); part.duration() > 0)
            visit({sample, part.duration()}, awaitedBy(sample, part));
    }
}

} // namespace warpline
