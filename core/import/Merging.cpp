#include "core/import/Merging.h"

#include "core/import/Import.h"
#include "core/store/Bytes.h"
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

Translator::Translator(Import& import, const Trace& trace, std::uint32_t firstProcess, Time offset)
    : m_import(import), m_trace(trace), m_firstProcess(firstProcess), m_offset(offset)
{
    for (Track track : trace.catalog().tracks) {
        track.process += firstProcess;
        track.name = import.intern(trace.text(track.name));
        m_tracks.push_back(import.builder().dictionary().intern(track));
    }
}

void Translator::add(const Event& event)
{
    if (event.track >= m_tracks.size())
        throw DamagedData("an event belongs to no track");
    auto known = m_signatures.find(event.signature);
    if (known == m_signatures.end()) {
        Signature signature = m_trace.signature(event.signature);
        for (StringId* text : {&signature.name, &signature.symbol, &signature.resultName})
            *text = m_import.intern(m_trace.text(*text));
        known = m_signatures.emplace(event.signature, m_import.builder().dictionary().intern(signature)).first;
    }
    m_import.builder().add({event.start + m_offset, event.end + m_offset, m_tracks[event.track], known->second,
                            event.correlation, event.amount, event.detail});
}

void Translator::addMeasurements()
{
    std::vector<Metric>& metrics = m_import.catalog().metrics;
    std::vector<std::uint32_t> indices;
    for (const Metric& metric : m_trace.catalog().metrics) {
        indices.push_back(static_cast<std::uint32_t>(std::ranges::find(metrics, metric) - metrics.begin()));
        if (indices.back() == metrics.size())
            metrics.push_back(metric);
    }
    for (std::uint32_t index = 0; index < m_trace.measuredCount(); ++index) {
        Measurement& measurement = m_import.builder().measurements().emplace_back(m_trace.measured(index));
        measurement.process += m_firstProcess;
        for (Reading& reading : measurement.readings)
            reading.metric = indices[reading.metric];
    }
}

} // namespace warpline
