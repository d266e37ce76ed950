#include "core/analysis/findings/Findings.h"

#include "core/analysis/findings/Evidence.h"
#include "core/model/Units.h"
#include "core/store/EventCursor.h"

#include <fmt/format.h>

#include <map>

namespace warpline {
namespace {

constexpr std::array<Finder, 8> finders{findBlockingCalls, findLaunchBound, findAllocationInLoop, findSlowHostWork,
                                        findFirstUse,      findSlowCopies,  findSmallGrids,       findDefaultStream};

Evidence evidenceOn(const Trace& trace, const Gpu& gpu, bool isStartUp, Time threshold, const Progress& progress)
{
    const DeviceBusy& use = *trace.busyOf(gpu);
    Evidence evidence{trace, gpu, use, isStartUp, use.range, {}, trace.totals(EventKind::Kernel), threshold, progress};
    std::erase_if(evidence.kernels,
                  [&](const Total& total) { return !std::ranges::binary_search(gpu.streams, total.track); });
    for (bool isFirst = true; const TrackId view : evidence.views(TrackKind::Compute)) {
        const TimeRange range = trace.tracks()[view].range;
        evidence.computing = std::exchange(isFirst, false) ? range : evidence.computing.united(range);
    }
    for (const GapSpot& spot : trace.idleIndex().spots) {
        if (spot.signature.has(Flag::StartUp) == isStartUp &&
            std::ranges::binary_search(gpu.streams, spot.longest.track))
            evidence.spots.push_back(&spot);
    }
    return evidence;
}

/// GPUs work side by side, so one fault on several saves what it does on the worst, not the sum.
void keepWorstGpu(std::vector<Finding>& findings)
{
    std::vector<Finding> kept;
    for (Finding& finding : findings) {
        if (std::ranges::none_of(kept, [&](const Finding& each) {
                return each.title == finding.title && each.isStartUp == finding.isStartUp && each.gpu != finding.gpu;
            }))
            kept.push_back(std::move(finding));
    }
    findings = std::move(kept);
}

} // namespace

Tally Evidence::gapsOf(GapCause cause) const
{
    Tally tally;
    for (const GapSpot* spot : spots) {
        if (isDueTo(*spot, cause))
            tally.add(*spot);
    }
    return tally;
}

bool Evidence::endsWithHostCopy(const GapSpot& spot) const
{
    const std::string& next = trace.text(spot.signature.symbol);
    return next == "Memcpy HtoD" || next == "Memcpy DtoH";
}

std::vector<TrackId> Evidence::views(TrackKind kind) const
{
    std::vector<TrackId> ids;
    for (TrackId id = 0; id < trace.tracks().size(); ++id) {
        const Track& view = trace.tracks()[id].track;
        if (view.kind == kind && std::ranges::any_of(gpu.streams, [&](TrackId stream) {
                return trace.tracks()[stream].track.process == view.process &&
                       trace.tracks()[stream].track.device == view.device;
            }))
            ids.push_back(id);
    }
    return ids;
}

Event exampleOf(const Trace& trace, const Total& total)
{
    const std::vector<Track> views = viewsOf(trace.catalog().tracks[total.track], trace.signature(total.signature));
    EventCursor cursor(trace, std::array{views.empty() ? total.track : trace.find(views.back()).value_or(total.track)});
    while (const Event* event = cursor.next()) {
        if (placeKey(*event) == placeKey(total))
            return *event;
    }
    throw Error("the trace's index counts events that are not there; `warpline convert` builds it again");
}

std::string howOften(std::uint64_t count)
{
    return count == 1 ? "once" : formatCount(count) + " times";
}

std::string atCallSite(const std::string& site)
{
    return site.empty() ? "" : " at " + site;
}

Findings findingsOf(const Trace& trace, const Progress& progress)
{
    Findings findings{.run = trace.range().duration(),
                      .beforeWork = trace.range().duration(),
                      .hasUnfinishedWork = !trace.totals(EventKind::UnfinishedWork).empty()};
    const Time threshold = std::max<Time>((findings.run + 99) / 100, 1);
    for (const Gpu& gpu : uniteDevices(trace.catalog())) {
        if (!trace.busyOf(gpu))
            continue;
        findings.beforeWork = std::min(findings.beforeWork, trace.busyOf(gpu)->range.start - trace.range().start);
        for (const bool isStartUp : {false, true}) {
            const Evidence evidence = evidenceOn(trace, gpu, isStartUp, threshold, progress);
            std::vector<Finding> found;
            for (const Finder finder : finders)
                finder(evidence, found);
            for (Finding& finding : found) {
                finding.isStartUp = isStartUp;
                finding.gpu = gpu.id;
                finding.evidence.insert(
                    0, trace.devicesBusy().size() > 1 ? fmt::format("GPU {} shows it most. ", gpu.id) : "");
                findings.all.push_back(std::move(finding));
            }
        }
    }
    std::erase_if(findings.all, [&](const Finding& finding) { return finding.saving < threshold; });
    findFailedCalls(trace, findings.all);
    std::ranges::stable_sort(findings.all, {},
                             [](const Finding& each) { return std::pair(each.isStartUp, -each.saving); });
    keepWorstGpu(findings.all);
    return findings;
}

std::string Findings::savingOf(const Finding& finding) const
{
    return fmt::format("up to {} ({} of the run)", formatDuration(finding.saving),
                       formatPercent(percentOf(finding.saving, run).value_or(0)));
}

std::string Findings::note() const
{
    if (run == 0)
        return "Nothing was recorded.";
    if (all.empty() && hasUnfinishedWork)
        return "Some work never finished, and cannot be judged. In the rest, nothing was found that could save 1% of "
               "the run.";
    return fmt::format("{} The run is {} from its first event to its last, of which {} comes before any GPU work.",
                       all.empty() ? "Nothing was found that could save 1% of the run."
                                   : "Savings are upper bounds, and may overlap.",
                       formatDuration(run), formatDuration(beforeWork));
}

Table findingsTable(const Findings& findings)
{
    std::vector<Table::Row> rows;
    rows.reserve(findings.all.size());
    for (const Finding& each : findings.all)
        rows.push_back({std::string(each.kind), std::string(each.isStartUp ? "start-up" : "steady"), each.saving,
                        cellOf(percentOf(each.saving, findings.run)), each.title, each.evidence, each.arithmetic,
                        each.remedy, each.gpu ? Cell(std::uint64_t{*each.gpu}) : Cell(), each.example.start,
                        each.example.duration(), each.callSite.empty() ? Cell() : Cell(each.callSite)});
    return Table::of({{"kind"},
                      {"phase"},
                      {"saving_ns"},
                      {"saving_pct"},
                      {"title"},
                      {"evidence"},
                      {"arithmetic"},
                      {"remedy"},
                      {"device"},
                      {"start_ns"},
                      {"duration_ns"},
                      {"call_site"}},
                     std::move(rows));
}

} // namespace warpline
