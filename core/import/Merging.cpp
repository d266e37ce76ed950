#include "core/import/Merging.h"

#include "core/import/Import.h"
#include "core/store/EventCursor.h"

#include <array>
#include <unordered_map>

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
    appendOwned(merged.losses, catalog.losses, firstProcess);
    for (const std::string& warning : catalog.warnings)
        merged.warnings.push_back(std::string(name).append(": ").append(warning));
    merged.run.cutShort = merged.run.cutShort || catalog.run.cutShort || catalog.run.ending == Ending::Signalled;
}

} // namespace

void mergeInto(Import& import, const Trace& trace, const std::string& name, Time originUnixNs)
{
    const auto firstProcess = static_cast<std::uint32_t>(import.catalog().processes.size());
    mergeCatalog(import.catalog(), trace.catalog(), name);

    Dictionary& dictionary = import.builder().dictionary();
    std::unordered_map<SignatureId, SignatureId> signatures;
    for (TrackId id = 0; id < trace.catalog().tracks.size(); ++id) {
        Track track = trace.catalog().tracks[id];
        track.process += firstProcess;
        track.name = import.intern(trace.text(track.name));
        const TrackId merged = dictionary.intern(track);
        for (EventCursor cursor(trace, std::array{id}); const Event* next = cursor.next();) {
            const auto [entry, isNew] = signatures.try_emplace(next->signature);
            if (isNew) {
                Signature signature = trace.signature(next->signature);
                for (StringId* text : {&signature.name, &signature.symbol, &signature.resultName})
                    *text = import.intern(trace.text(*text));
                entry->second = dictionary.intern(signature);
            }
            import.builder().add({next->start + originUnixNs, next->end + originUnixNs, merged, entry->second,
                                  next->correlation, next->amount, next->detail});
        }
    }
}

} // namespace warpline
