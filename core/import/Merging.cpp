#include "core/import/Merging.h"

#include "core/import/Import.h"
#include "core/import/Translator.h"
#include "core/store/EventCursor.h"

#include <array>

namespace warpline {
namespace {

template <typename Entry>
void appendOwned(std::vector<Entry>& to, const std::vector<Entry>& entries, std::uint32_t firstProcess)
{
    for (const Entry& entry : entries)
        to.emplace_back(entry).process += firstProcess;
}

void mergeCatalog(Catalog& merged, const Catalog& catalog, const std::string& name)
{
    const auto firstProcess = static_cast<std::uint32_t>(merged.processes.size());
    const bool knowsItsCards =
        std::ranges::any_of(catalog.devices, [](const Device& device) { return !device.uuid.empty(); });
    for (Process process : catalog.processes) {
        // With neither host nor UUID, device 0 of every rank would pass for one card.
        if (process.host.empty() && !knowsItsCards)
            process.host = name;
        if (process.name.empty())
            process.name = name;
        merged.processes.push_back(std::move(process));
    }
    appendOwned(merged.devices, catalog.devices, firstProcess);
    appendOwned(merged.streams, catalog.streams, firstProcess);
    appendOwned(merged.labels, catalog.labels, firstProcess);
    appendOwned(merged.links, catalog.links, firstProcess);
    appendOwned(merged.losses, catalog.losses, firstProcess);
    for (Sweep sweep : catalog.sweeps) {
        if (std::ranges::count(merged.sweeps, sweep.title, &Sweep::title) > 0)
            sweep.title = name;
        merged.sweeps.push_back(std::move(sweep));
    }
    for (const std::string& warning : catalog.warnings)
        merged.warnings.push_back(std::string(name).append(": ").append(warning));
    merged.run.cutShort = merged.run.cutShort || catalog.run.cutShort || catalog.run.ending == Ending::Signalled;
}

} // namespace

void mergeInto(Import& import, const Trace& trace, const std::string& name, Time originUnixNs)
{
    const auto firstProcess = static_cast<std::uint32_t>(import.catalog().processes.size());
    mergeCatalog(import.catalog(), trace.catalog(), name);

    Translator translator(import, trace, firstProcess, originUnixNs);
    translator.addMeasurements();
    for (TrackId id = 0; id < trace.catalog().tracks.size(); ++id) {
        for (EventCursor cursor(trace, std::array{id}); const Event* event = cursor.next();)
            translator.add(*event);
    }
}

} // namespace warpline
