#include "core/analysis/Summary.h"

#include "core/analysis/bandwidth/Curves.h"
#include "core/model/Units.h"
#include "core/store/Trace.h"

#include <fmt/format.h>

#include <cstring>
#include <map>

namespace warpline {
namespace {

void countEvents(const Trace& trace, Summary& summary)
{
    const auto sumOf = [&](EventKind kind) {
        Total sum;
        for (const Total& total : trace.totals(kind))
            sum.add(total);
        return sum;
    };
    const Total kernels = sumOf(EventKind::Kernel);
    const Total copies = sumOf(EventKind::Copy);
    summary.kernels = kernels.count;
    summary.kernelTime = kernels.time;
    summary.copies = copies.count;
    summary.copyBytes = copies.amount;
    summary.memsets = sumOf(EventKind::Memset).count;
    summary.migrations = sumOf(EventKind::Migration).count;
    summary.apiCalls = sumOf(EventKind::RuntimeCall).count + sumOf(EventKind::DriverCall).count;
}

std::string describeLoss(LossKind kind, const std::string& records)
{
    switch (kind) {
    case LossKind::Dropped: return "CUPTI dropped " + records + " for lack of buffer space.";
    case LossKind::Untimed:
        return records + " came without times and cannot be shown; most often that is work still queued when the "
                         "recording ended.";
    default: return records + " could not be kept.";
    }
}

void noteLosses(const Catalog& catalog, Summary& summary)
{
    std::map<LossKind, std::uint64_t> counts;
    for (const Loss& loss : catalog.losses) {
        summary.lost += loss.count;
        counts[loss.kind] += loss.count;
    }
    for (const auto& [kind, count] : counts)
        summary.warnings.push_back(describeLoss(kind, formatCount(count, "record", "records")));
}

void noteEnding(const Catalog& catalog, Summary& summary)
{
    if (catalog.run.ending > Ending::Exited)
        summary.warnings.push_back(fmt::format("The program {}.", describeEnding(catalog.run)));
    const auto unfinished = std::ranges::find(catalog.processes, false, &Process::complete);
    summary.complete =
        unfinished == catalog.processes.end() && catalog.run.ending != Ending::Signalled && !catalog.run.cutShort;
    if (unfinished == catalog.processes.end())
        return;
    const auto others =
        static_cast<std::uint64_t>(std::ranges::count(catalog.processes, false, &Process::complete) - 1);
    summary.warnings.push_back(fmt::format(
        "The recording of process {} ({}){} was not closed, so its last moments may be missing.", unfinished->pid,
        unfinished->name, others == 0 ? "" : ", like that of " + formatCount(others, "other", "others") + ","));
}

} // namespace

Summary summarize(const Trace& trace)
{
    const Catalog& catalog = trace.catalog();
    Summary summary{.warnings = catalog.warnings};
    if (trace.eventCount() == 0 && catalog.sweeps.empty() &&
        (summary.warnings.empty() || catalog.run.ending == Ending::Unknown))
        summary.warnings.emplace_back("The trace is empty: no CUDA activity was recorded.");
    countEvents(trace, summary);
    noteEnding(catalog, summary);
    noteLosses(catalog, summary);
    for (const Sweep& sweep : catalog.sweeps) {
        for (const std::string& problem : problemsOf(sweep))
            summary.warnings.push_back(catalog.sweeps.size() > 1 ? sweep.title + ": " + problem : problem);
        summary.complete = summary.complete && sweep.steps.size() >= sweep.plannedSteps &&
                           std::ranges::count(sweep.steps, StepOutcome::Unfinished, &SweepStep::outcome) == 0;
    }
    for (Gpu& gpu : uniteDevices(catalog)) {
        if (const DeviceBusy* busy = trace.busyOf(gpu))
            summary.gpus.push_back({std::move(gpu), busy->range, busy->busy});
    }
    return summary;
}

std::string describeEnding(const Run& run)
{
    switch (run.ending) {
    case Ending::Exited: return fmt::format("exited with status {}", run.status);
    case Ending::Signalled:
        return fmt::format("was killed by signal {} ({})", run.status, ::strsignal(static_cast<int>(run.status)));
    case Ending::TimeLimit: return "was stopped at the time limit";
    case Ending::Stopped: return "was stopped on request";
    default: return {};
    }
}

std::string titleOf(const Gpu& gpu)
{
    return fmt::format("GPU {}{}{}", gpu.id, gpu.device.name.empty() ? "" : ": ", gpu.device.name);
}

std::string titleOf(const Process& process)
{
    const std::string rank = process.rank.empty() ? "" : ", rank " + process.rank;
    if (process.pid == 0)
        return (process.name.empty() ? "(unknown)" : process.name) + rank;
    return (process.name.empty() ? std::to_string(process.pid) : fmt::format("{} ({})", process.name, process.pid)) +
           rank;
}

} // namespace warpline
