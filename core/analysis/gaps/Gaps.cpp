#include "core/analysis/gaps/Gaps.h"

#include "core/derive/Pass.h"
#include "core/derive/gaps/Causes.h"
#include "core/query/Neighbours.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

const Gpu& gpuOfGap(const Trace& trace, const Event& gap)
{
    if (const Gpu* gpu = trace.gpuOf(gap.track); gpu && !gpu->streams.empty())
        return *gpu;
    throw trace.indexDamage("has a gap on no GPU");
}

} // namespace

void forEachGap(const Trace& trace, Time shortest, const std::function<void(const Event&)>& visit,
                const Progress& progress)
{
    for (const TraceTrack& track : trace.tracks()) {
        for (const TraceLane& lane :
             track.track.kind == TrackKind::Idle ? std::span(track.lanes) : std::span<const TraceLane>()) {
            for (const Block& block : lane.blocks) {
                if (progress)
                    progress(static_cast<double>(block.eventsBefore) / static_cast<double>(lane.count()));
                for (const Event& gap : trace.readEvents(lane, block)) {
                    if (gap.duration() >= shortest)
                        visit(gap);
                }
            }
        }
    }
}

bool isLongerGap(const Event& a, const Event& b)
{
    return a.duration() != b.duration() ? a.duration() > b.duration() : comesBefore(a, b);
}

std::vector<Event> longestGaps(const Trace& trace, Time shortest, std::size_t most, const std::optional<Event>& after,
                               const Progress& progress)
{
    std::vector<Event> kept;
    std::optional<Event> toBeat;
    const auto keep = [&](const Event& gap) {
        if ((toBeat && !isLongerGap(gap, *toBeat)) || (after && !isLongerGap(*after, gap)))
            return;
        kept.push_back(gap);
        if (kept.size() > 2 * most) {
            std::ranges::nth_element(kept, kept.begin() + static_cast<std::ptrdiff_t>(most), isLongerGap);
            toBeat = kept[most];
            kept.resize(most);
        }
    };
    forEachGap(trace, shortest, keep, progress);
    std::ranges::sort(kept, isLongerGap);
    kept.resize(std::min(kept.size(), most));
    return kept;
}

std::optional<Event> nextLongerGap(const Trace& trace, const Event& gap, const Progress& progress)
{
    std::optional<Event> found;
    const auto consider = [&](const Event& each) {
        if (isLongerGap(each, gap) && (!found || isLongerGap(*found, each)))
            found = each;
    };
    forEachGap(trace, gap.duration(), consider, progress);
    return found;
}

Track idleViewOf(const Trace& trace, const Event& gap)
{
    return viewOfGpu(trace.catalog(), gpuOfGap(trace, gap), TrackKind::Idle);
}

std::vector<std::uint32_t> gpusByTrack(const Trace& trace)
{
    std::vector<std::uint32_t> ids(trace.catalog().tracks.size());
    for (const Gpu& gpu : trace.gpus()) {
        for (const TrackId track : gpu.tracks)
            ids[track] = gpu.id;
    }
    return ids;
}

ExplainedGap explainBar(const Trace& trace, const Event& gap)
{
    HostWaits waits(trace);
    return explainBar(trace, gap, waits);
}

ExplainedGap explainBar(const Trace& trace, const Event& gap, HostWaits& waits)
{
    if (trace.isExcerpt()) {
        const Time middle = gap.start + (gap.duration() / 2);
        EventCursor cursor(trace.whole(), std::array{trace.whole().find(idleViewOf(trace, gap)).value()},
                           {middle, middle});
        const Event* uncut = cursor.next();
        while (uncut->end < gap.end)
            uncut = cursor.next();
        return explainBar(trace.whole(), *uncut, waits);
    }
    EventWindow window(trace, gpuOfGap(trace, gap).streams);
    const auto firstWith = [&](Time Event::* edge, Time time) {
        for (const Event& work : window.gather({time, time})) {
            if (work.*edge == time && isWork(trace.signature(work.signature).kind))
                return work;
        }
        throw trace.indexDamage("has a gap where there is none");
    };
    GapSetting setting{
        .range = gap.range(), .next = firstWith(&Event::start, gap.end), .previous = firstWith(&Event::end, gap.start)};
    setting.call = launchOf(trace, setting.next).call;
    setting.previousCall = launchOf(trace, setting.previous).call;
    const std::optional<Event> before =
        eventBeside(trace, std::array{setting.next.track}, setting.next, Direction::Backward);
    if (const std::optional<Event> call = before ? launchOf(trace, *before).call : std::nullopt)
        setting.streamLaunchedAt = call->start;
    setting.isFirstLaunch = causeOf(trace.signature(gap.signature)) == GapCause::ModuleLoad;
    GapContext around(trace);
    return {setting, explainGap(around, setting), blameForGap(trace, waits, gap)};
}

} // namespace warpline
