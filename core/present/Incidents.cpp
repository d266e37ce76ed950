#include "core/present/Incidents.h"

#include "core/base/Units.h"
#include "core/present/Summary.h"
#include "core/store/Trace.h"

namespace warpline {

std::vector<Incident> incidentsOf(const Trace& trace, bool isLive)
{
    const Catalog& catalog = trace.catalog();
    const TimeRange all = trace.range();
    std::vector<Incident> incidents;
    for (const Loss& loss : catalog.losses) {
        if (loss.noticedUnixNs > 0 && catalog.run.originUnixNs > 0)
            incidents.push_back({std::clamp(loss.noticedUnixNs - catalog.run.originUnixNs, all.start, all.end),
                                 formatCount(loss.count, "record", "records") + " lost"});
    }
    std::vector<std::optional<Time>> ends(catalog.processes.size());
    for (const TraceTrack& track : trace.tracks()) {
        if (std::optional<Time>& end = ends[track.track.process];
            track.count > 0 && !track.track.isView() && !track.track.isWatched())
            end = std::max(end.value_or(track.range.end), track.range.end);
    }
    const std::size_t losses = incidents.size();
    for (std::size_t index = 0; index < ends.size(); ++index) {
        const Process& process = catalog.processes[index];
        if (!isLive && !process.complete && ends[index])
            incidents.push_back({*ends[index], catalog.cudaProcessCount() == 1 ? "Recording breaks off"
                                                                               : titleOf(process) + " breaks off"});
    }
    if (incidents.size() == losses && catalog.run.cutShort)
        incidents.push_back({all.end, "The file is cut short"});
    else if (incidents.size() == losses && endedEarly(catalog.run))
        incidents.push_back({all.end, "The program " + describeEnding(catalog.run)});
    std::ranges::stable_sort(incidents, {}, &Incident::time);
    return incidents;
}

} // namespace warpline
