#include "core/base/Escaping.h"
#include "core/export/nvprof/NvprofSection.h"
#include "core/model/Names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

namespace warpline {

std::vector<TrackId> NvprofSection::tracksOf(std::initializer_list<TrackKind> kinds) const
{
    std::vector<TrackId> ids;
    for (TrackId id = 0; const Track& track : trace.catalog().tracks) {
        if (track.process == process && std::ranges::count(kinds, track.kind) > 0)
            ids.push_back(id);
        ++id;
    }
    return ids;
}

std::string NvprofSection::nameOf(SignatureId id) const
{
    const Signature& signature = trace.signature(id);
    if (signature.kind == EventKind::Copy)
        return fmt::format("[CUDA memcpy {}]", warpline::nameOf(static_cast<CopyDirection>(signature.subtype)));
    if (signature.kind == EventKind::Memset)
        return "[CUDA memset]";
    return trace.text(options.demangle || signature.symbol == 0 ? signature.name : signature.symbol);
}

std::string NvprofSection::deviceName(std::uint32_t ordinal) const
{
    const Device* device = trace.catalog().findDevice(process, ordinal);
    return fmt::format("{} ({})", device ? device->name : "Unknown device", ordinal);
}

namespace {

void writeNvprofResult(const NvprofSection& section, const NvprofOptions& options)
{
    section.out << section.banner << "Profiling result:\n";
    if (options.wantsTrace()) {
        writeNvprofTrace(section);
    } else if (options.wantsSummary()) {
        writeNvprofSummaries(section);
        if (options.gpuSummary || options.summaryPerGpu)
            writeNvprofUnifiedMemory(section);
    }
    if (options.metrics)
        writeNvprofMetrics(section);
}

} // namespace

void writeNvprofReport(std::ostream& out, const Trace& trace, NvprofOptions options)
{
    if (!options.wantsSummary() && !options.wantsTrace() && !options.metrics)
        options.gpuSummary = options.apiSummary = true;
    const Catalog& catalog = trace.catalog();
    const std::size_t count = catalog.cudaProcessCount();
    for (std::uint32_t index = 0; index < (count == 0 ? 1 : catalog.processes.size()); ++index) {
        const Process process = count == 0 ? Process() : catalog.processes[index];
        if (process.isHostOnly)
            continue;
        const bool namesProcess = process.pid != 0 && (options.isFromRun || count > 1);
        const NvprofSection section{out, trace, options, index,
                                    namesProcess ? fmt::format("=={}== ", process.pid) : "======== "};
        if (namesProcess) {
            const bool isOnly = count == 1;
            out << section.banner << "Profiling application: "
                << printable(isOnly ? fmt::to_string(fmt::join(catalog.run.command, " ")) : process.name) << '\n';
        }
        writeNvprofResult(section, options);
    }
}

} // namespace warpline
