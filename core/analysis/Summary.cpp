#include "core/analysis/Summary.h"

#include "core/model/Units.h"
#include "core/store/Trace.h"

#include <fmt/format.h>

#include <cstring>

namespace warpline {
namespace {

void countEvents(const Trace& trace, Summary& summary)
{
    Total kernels;
    for (const Total& total : trace.totals()) {
        switch (trace.signature(total.signature).kind) {
        case EventKind::Kernel: kernels.add(total); break;
        case EventKind::Copy:
            summary.copies += total.count;
            summary.copyBytes += total.amount;
            break;
        case EventKind::Memset: summary.memsets += total.count; break;
        case EventKind::Migration: summary.migrations += total.count; break;
        case EventKind::RuntimeCall:
        case EventKind::DriverCall: summary.apiCalls += total.count; break;
        default: break;
        }
    }
    summary.kernels = kernels.count;
    summary.kernelTime = kernels.time;
}

void noteLosses(const Catalog& catalog, Summary& summary)
{
    std::uint64_t untimed = 0;
    for (const Loss& loss : catalog.losses) {
        summary.lost += loss.count;
        untimed += loss.kind == LossKind::Untimed ? loss.count : 0;
    }
    if (untimed > 0) {
        summary.warnings.push_back(fmt::format(
            "{} came without times and cannot be shown; most often that is work still queued when the recording ended.",
            formatCount(untimed, "record", "records")));
    }
    if (summary.lost > untimed) {
        summary.warnings.push_back(fmt::format("CUPTI dropped {} for lack of buffer space.",
                                               formatCount(summary.lost - untimed, "record", "records")));
    }
}

void noteEnding(const Catalog& catalog, Summary& summary)
{
    if (catalog.run.ending > Ending::Exited)
        summary.warnings.push_back(fmt::format("The program {}.", describeEnding(catalog.run)));
    const auto unfinished = std::ranges::find(catalog.processes, false, &Process::complete);
    summary.complete = unfinished == catalog.processes.end() && catalog.run.ending != Ending::Signalled;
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
    if (trace.eventCount() == 0 && summary.warnings.empty())
        summary.warnings.emplace_back("The trace is empty: no CUDA activity was recorded.");
    countEvents(trace, summary);
    noteEnding(catalog, summary);
    noteLosses(catalog, summary);
    for (Gpu& gpu : uniteDevices(catalog)) {
        const auto busy = std::ranges::find_if(trace.devicesBusy(), [&](const DeviceBusy& each) {
            return !gpu.streams.empty() && each.stream == gpu.streams.front();
        });
        if (busy != trace.devicesBusy().end())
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

} // namespace warpline
