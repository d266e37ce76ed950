#include "core/analysis/findings/Evidence.h"
#include "core/query/Signatures.h"

#include <map>
#include <ranges>

namespace warpline {
namespace {

/// `streams` are the legacy default and the blocking ones of one process.
std::optional<Fault> faultAmong(const Evidence& evidence, const std::vector<TrackId>& streams)
{
    constexpr std::uint64_t fewestTurns = 4;
    const Catalog& catalog = evidence.trace.catalog();
    std::map<TrackId, bool> isLegacy;
    for (const TrackId id : streams)
        isLegacy[id] = catalog.findStream(catalog.tracks[id])->kind == StreamKind::LegacyDefault;
    const auto blocking = static_cast<std::size_t>(std::ranges::count(isLegacy | std::views::values, false));
    if (blocking == 0 || blocking == streams.size())
        return std::nullopt;

    Signatures signatures(evidence.trace);
    Tally turns;
    Time roomy = 0;
    Time busy = 0;
    Time busyUntil = -timeLimit;
    std::optional<Event> before;
    std::map<TrackId, Time> times;
    evidence.forEach(streams, [&](const Event& work) {
        // A kernel that fills the GPU leaves no room for another beside it.
        if (signatures.of(work).launch.grid.volume() < std::max(evidence.multiprocessors(), 1U))
            roomy = saturatedSum(roomy, work.duration());
        if (before && isLegacy[before->track] != isLegacy[work.track])
            turns.add(isLegacy[work.track] ? work : *before);
        times[work.track] += work.duration();
        busy += std::max(work.end - std::max(work.start, busyUntil), Time{0});
        busyUntil = std::max(busyUntil, work.end);
        before = work;
    });
    if (turns.count < fewestTurns)
        return std::nullopt;
    const Time beside = busy - std::ranges::max(times | std::views::values);
    return Fault{fault::DefaultStream{turns.count, blocking, beside, roomy}, std::min(beside, roomy), turns.longest};
}

} // namespace

void findDefaultStream(const Evidence& evidence, std::vector<Fault>& found)
{
    // It holds up neither non-blocking streams nor those of other processes.
    const Catalog& catalog = evidence.trace.catalog();
    std::map<std::uint32_t, std::vector<TrackId>> byProcess;
    for (const TrackId id : evidence.gpu.streams) {
        const Stream* stream = catalog.findStream(catalog.tracks[id]);
        if (stream && stream->kind != StreamKind::Unknown && stream->kind != StreamKind::NonBlocking)
            byProcess[catalog.tracks[id].process].push_back(id);
    }
    for (const std::vector<TrackId>& streams : byProcess | std::views::values) {
        if (std::optional<Fault> each = faultAmong(evidence, streams))
            found.push_back(std::move(*each));
    }
}

} // namespace warpline
