#include "widgets/OpenedTrace.h"

#include "core/analysis/ShortNames.h"

namespace warpline {
namespace {

/// A graph may have many thousands of nodes; marking more than this shows nothing more.
constexpr std::size_t mostMarkedPieces = 500;

void addBars(const Trace& trace, const Event& event, Selection::Bar bar, std::vector<Selection::Bar>& bars)
{
    std::vector<Track> tracks = viewsOf(trace.trackOf(event), trace.signature(event.signature));
    tracks.push_back(trace.trackOf(event));
    bar.range = event.range();
    for (const Track& track : tracks) {
        const auto found = std::ranges::find(trace.tracks(), track, &TraceTrack::track);
        bar.track = static_cast<TrackId>(found - trace.tracks().begin());
        if (const auto depth = found == trace.tracks().end() ? std::nullopt : depthOf(trace, bar.track, event)) {
            bar.depth = *depth;
            bars.push_back(bar);
        }
    }
}

} // namespace

OpenedTrace::OpenedTrace(std::shared_ptr<const Trace> opened)
    : trace(std::move(opened)),
      rows(timelineRows(*trace, ShortNames(*trace))),
      summary(summarize(*trace)),
      details(describeRun(*trace))
{
}

TimeRange OpenedTrace::wholeView() const
{
    return withMargin(trace->range());
}

TimeRange OpenedTrace::workView() const
{
    if (summary.gpus.empty())
        return wholeView();
    TimeRange work = summary.gpus.front().range;
    for (const GpuUse& use : summary.gpus)
        work = work.united(use.range);
    return withMargin(work);
}

Selection::Selection(const Trace& trace, const Event& selected, TrackId clicked)
    : event(selected), clickedTrack(clicked)
{
    const Launch launch = launchOf(trace, event);
    details = describeEvent(trace, event, launch);
    const bool isTheCall = isCall(trace.signature(event.signature).kind);
    addBars(trace, event, {.isSelected = true, .isCall = isTheCall}, bars);
    if (isTheCall) {
        for (std::size_t piece = 0; piece < std::min(launch.work.size(), mostMarkedPieces); ++piece)
            addBars(trace, launch.work[piece], {.piece = piece}, bars);
    } else if (launch.call) {
        addBars(trace, *launch.call, {.isCall = true}, bars);
    }
}

TimeRange withMargin(TimeRange range, double share)
{
    constexpr Time smallestMargin = 100;
    const Time margin = std::max(
        static_cast<Time>(static_cast<double>(std::min(range.duration(), timeLimit / 8)) * share), smallestMargin);
    return {std::max(range.start - margin, -timeLimit), std::min(range.end + margin, timeLimit)};
}

} // namespace warpline
