#include "widgets/OpenedTrace.h"

#include "core/analysis/findings/Stalls.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/analysis/ranks/Job.h"
#include "core/model/Collectives.h"

namespace warpline {

OpenedTrace::OpenedTrace(std::shared_ptr<const Trace> opened, Stage stage, const OpenedTrace* earlier, RankOrder order)
    : trace(std::move(opened)),
      isLive(stage == Stage::Live),
      rankOrder(order),
      names(*trace, earlier ? &earlier->names : nullptr),
      rows(timelineRows(*trace, names, order)),
      summary(summarize(*trace)),
      details(describeRun(*trace, summary)),
      incidents(incidentsOf(*trace, isLive)),
      measured(measuredLaunches(*trace))
{
    std::map<std::string_view, Time> times;
    for (const TraceTrack& track : trace->tracks()) {
        if (track.track.kind == TrackKind::KernelName && !communicates(trace->text(track.track.name))) {
            Time& time = times[trace->text(track.track.name)];
            time = saturatedSum(time, track.busy);
        }
    }
    std::vector<std::string_view> kernels;
    kernels.reserve(times.size());
    for (const auto& [name, time] : times)
        kernels.push_back(name);
    std::ranges::stable_sort(kernels, std::greater(), [&](std::string_view name) { return times.at(name); });
    kernelColors = palette::colorsApart(std::move(kernels));
}

QRgb OpenedTrace::colorOf(const Signature& signature, std::string_view name) const
{
    const auto own = signature.kind == EventKind::Kernel ? kernelColors.find(name) : kernelColors.end();
    return own == kernelColors.end() ? palette::colorOf(signature, name) : own->second;
}

TimeRange OpenedTrace::wholeView() const
{
    return withMargin(trace->extent());
}

TimeRange OpenedTrace::workView() const
{
    if (summary.gpus.empty())
        return wholeView();
    TimeRange work = summary.gpus.front().range;
    for (const GpuUse& use : summary.gpus)
        work = work.united(use.range);
    for (const TraceTrack& track : trace->tracks()) {
        if (track.track.kind == TrackKind::Unfinished)
            work = work.united(track.range);
    }
    if (const std::optional<Stall> stall = stallOf(*trace))
        work = work.united(stall->recorded);
    if (isLive) // The samples go on while the program stands still.
        work.end = std::max(work.end, trace->extent().end);
    const Job& job = jobOf(*trace);
    for (const Rank& rank : job.ranks) {
        for (auto part = rank.parts.rbegin(); part != rank.parts.rend() && part->isOpen; ++part) {
            if (const std::optional<ShownRank> shown = part->isRunning ? shownRankOf(*trace, job, rank) : std::nullopt)
                work = work.united(shown->change.of(part->range));
        }
    }
    return withMargin(work);
}

std::optional<Event> OpenedTrace::measuredLike(const Event& launch) const
{
    const auto unlikeness = [&](const Event& each) {
        return std::tuple(trace->nameOf(each) != trace->nameOf(launch), each.signature != launch.signature,
                          each != launch, distance(each, launch.start));
    };
    const auto best = std::ranges::min_element(measured, {}, unlikeness);
    return best == measured.end() || std::get<0>(unlikeness(*best)) ? std::nullopt : std::optional(*best);
}

std::optional<std::size_t> OpenedTrace::rowOf(const Track& track) const
{
    const std::optional<TrackId> id = trace->find(track);
    const auto row = std::ranges::find(rows, id, &Row::track);
    return id && row != rows.end() ? std::optional(static_cast<std::size_t>(row - rows.begin())) : std::nullopt;
}

TimeRange withMargin(TimeRange range, double share)
{
    constexpr Time smallestMargin = 100;
    const Time margin = std::max(
        static_cast<Time>(static_cast<double>(std::min(range.duration(), timeLimit / 8)) * share), smallestMargin);
    return {std::max(range.start - margin, -timeLimit), std::min(range.end + margin, timeLimit)};
}

} // namespace warpline
