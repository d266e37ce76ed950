#include "core/query/CallFinder.h"

namespace warpline {

CallFinder::CallFinder(const Trace& trace) : m_trace(trace), m_processes(trace.catalog().processes.size())
{
    for (const TrackKind kind : {TrackKind::RuntimeApi, TrackKind::DriverApi}) {
        for (const TraceTrack& track : trace.tracks()) {
            for (const TraceLane& lane :
                 track.track.kind == kind ? std::span(track.lanes) : std::span<const TraceLane>()) {
                for (const Block& block : lane.blocks)
                    m_processes[track.track.process].blocks.push_back({&lane, &block, kind == TrackKind::DriverApi});
            }
        }
    }
    for (const Track& track : trace.catalog().tracks)
        m_streams.emplace_back(&m_processes[track.process], nullptr);
}

void CallFinder::moveTo(OfProcess& process, std::uint64_t correlation) const
{
    // Wider than the streams' queues are apart, or it would move to and fro.
    constexpr std::uint64_t reach = 1U << 16;
    process.covered = {correlation - std::min(correlation, reach), correlation + std::min(~correlation, reach)};
    process.near.clear();
    for (Calls& calls : process.blocks) {
        if (calls.block->firstCorrelation <= process.covered.second &&
            calls.block->lastCorrelation >= process.covered.first)
            process.near.push_back(&calls);
        else
            calls.events.reset();
    }
    // Where many threads launch in turn, each of their blocks spans nearly all correlations.
    constexpr std::size_t mostSearched = 128;
    process.gathered.clear();
    if (process.near.size() <= mostSearched)
        return;
    for (Calls* calls : std::exchange(process.near, {})) {
        calls->events.reset();
        const Trace::Events events = m_trace.events(*calls->lane, *calls->block);
        std::ranges::copy_if(*events, std::back_inserter(process.gathered), [&](const Event& call) {
            return process.covered.first <= call.correlation && call.correlation <= process.covered.second;
        });
    }
    std::ranges::stable_sort(process.gathered, {}, &Event::correlation);
}

const Event* CallFinder::search(Calls& calls, std::uint64_t correlation) const
{
    if (correlation < calls.block->firstCorrelation || correlation > calls.block->lastCorrelation)
        return nullptr;
    if (!calls.events) {
        calls.events = m_trace.events(*calls.lane, *calls.block);
        if (!std::ranges::is_sorted(*calls.events, {}, &Event::correlation)) {
            auto sorted = std::make_shared<std::vector<Event>>(*calls.events);
            std::ranges::stable_sort(*sorted, {}, &Event::correlation);
            calls.events = std::move(sorted);
        }
    }
    const std::span<const Event> events = *calls.events;
    constexpr std::size_t nearby = 4;
    std::span<const Event> among = events.subspan(calls.hint, std::min(nearby, events.size() - calls.hint));
    if (among.front().correlation >= correlation || among.back().correlation < correlation)
        among = events;
    const Event* found = std::to_address(std::ranges::lower_bound(among, correlation, {}, &Event::correlation));
    if (found == events.data() + events.size() || found->correlation != correlation)
        return nullptr;
    calls.hint = static_cast<std::size_t>(found - events.data());
    __builtin_prefetch(&events[std::min(calls.hint + nearby, events.size() - 1)]);
    return found;
}

const Event* CallFinder::callOf(const Event& work)
{
    if (work.correlation == 0)
        return nullptr;
    auto& [process, last] = m_streams[work.track];
    if (work.correlation < process->covered.first || work.correlation > process->covered.second)
        moveTo(*process, work.correlation);
    if (const auto calls = std::ranges::equal_range(process->gathered, work.correlation, {}, &Event::correlation);
        !calls.empty())
        return &calls.front();
    if (const Event* call = last && !last->isOfDriver ? search(*last, work.correlation) : nullptr)
        return call;
    for (Calls* calls : process->near) {
        if (const Event* call = search(*calls, work.correlation)) {
            last = calls;
            return call;
        }
    }
    return nullptr;
}

} // namespace warpline
