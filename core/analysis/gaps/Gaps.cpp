#include "core/analysis/gaps/Gaps.h"

#include "core/analysis/EventList.h"
#include "core/analysis/gaps/Causes.h"
#include "core/analysis/gaps/IdlePass.h"
#include "core/model/CallStack.h"
#include "core/model/Names.h"
#include "core/model/Units.h"
#include "core/store/Queries.h"

namespace warpline {
namespace {

Gpu gpuOfGap(const Trace& trace, const Event& gap)
{
    for (Gpu& gpu : uniteDevices(trace.catalog())) {
        if (std::ranges::binary_search(gpu.streams, gap.track))
            return std::move(gpu);
    }
    throw Error("the trace's index has a gap on no GPU; `warpline convert` builds it again");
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
    for (const Gpu& gpu : uniteDevices(trace.catalog())) {
        for (const TrackId track : gpu.tracks)
            ids[track] = gpu.id;
    }
    return ids;
}

std::string blockingCopyOf(const Trace& trace, const Event& gap)
{
    const auto direction = static_cast<CopyDirection>(trace.signature(gap.signature).cause);
    return gap.detail == 0 ? "" : formatBytes(gap.detail) + " " + std::string(nameOf(direction));
}

std::string culpritOf(const Trace& trace, const Event& gap)
{
    const Signature& signature = trace.signature(gap.signature);
    const std::string copy = causeOf(signature) == GapCause::SyncCopy ? blockingCopyOf(trace, gap) : "";
    return trace.text(signature.name) + (copy.empty() ? "" : " (" + copy + ")");
}

std::string culpritSiteOf(const Trace& trace, const Signature& gap)
{
    return causeOf(gap) == GapCause::HostCode ? "" : callSiteOf(trace.text(gap.stack));
}

ExplainedGap explainBar(const Trace& trace, const Event& gap)
{
    const Gpu gpu = gpuOfGap(trace, gap);
    EventWindow window(trace,
                       [&](const Track& track) { return std::ranges::binary_search(gpu.streams, trace.find(track)); });
    const auto firstWith = [&](Time Event::* edge, Time time) {
        for (const Event& work : window.gather({time, time})) {
            if (work.*edge == time && isWork(trace.signature(work.signature).kind))
                return work;
        }
        throw Error("the trace's index has a gap where there is none; `warpline convert` builds it again");
    };
    GapSetting setting{
        .range = gap.range(), .next = firstWith(&Event::start, gap.end), .previous = firstWith(&Event::end, gap.start)};
    setting.call = launchOf(trace, setting.next).call;
    setting.previousCall = launchOf(trace, setting.previous).call;
    const std::optional<Event> before =
        eventBeside(trace, std::array{setting.next.track}, setting.next, Direction::Backward);
    if (const std::optional<Event> call = before ? launchOf(trace, *before).call : std::nullopt)
        setting.streamLaunchedAt = call->start;
    Surroundings around(trace);
    return {setting, explainGap(around, setting)};
}

} // namespace warpline
