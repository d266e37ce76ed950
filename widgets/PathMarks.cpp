#include "widgets/PathMarks.h"

#include "core/analysis/path/Simulation.h"

#include <map>

namespace warpline {

PathMarks::PathMarks(const Trace& trace, const Progress& progress)
{
    const Simulation simulation(trace, mostEventsOfGraph, progress);
    const TaskGraph& graph = simulation.graph();
    std::map<Track, std::uint32_t> places;
    const auto placeOf = [&](const Track& track) {
        const auto [entry, isNew] = places.try_emplace(track, static_cast<std::uint32_t>(tracks.size()));
        if (isNew) {
            tracks.push_back(track);
            ranges.emplace_back();
        }
        return entry->second;
    };
    std::map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> known; // The view, and its own track.
    for (const PathPiece& piece : simulation.path()) {
        if (piece.latencyOf)
            continue;
        const Event& event = graph.eventOf(piece.task);
        const auto [entry, isNew] = known.try_emplace(placeKey(event));
        if (isNew) {
            const Track& own = trace.trackOf(event);
            const std::vector<Track> views = viewsOf(own, trace.signature(event.signature));
            entry->second = {placeOf(views.empty() ? own : views.front()), placeOf(own)};
        }
        const auto [view, own] = entry->second;
        ranges[view].push_back(piece.range);
        if (own != view)
            ranges[own].push_back(piece.range);
        if (!chain.empty() && chain.back().track == view && chain.back().range.end == piece.range.start)
            chain.back().range.end = piece.range.end;
        else
            chain.push_back({piece.range, view});
    }
}

} // namespace warpline
