#include "core/query/Queries.h"

#include "core/model/GraphEdges.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

struct Position {
    const TraceLane* lane = nullptr;
    std::size_t block = 0;
    std::size_t index = 0;
};

std::optional<Position> locate(const Trace& trace, TrackId track, const Event& event)
{
    for (const TraceLane& lane : trace.tracks().at(track).lanes) {
        for (const Block& block : lane.blocksIn({event.start, event.start})) {
            const Trace::Events events = trace.events(lane, block);
            const auto found = std::ranges::lower_bound(*events, event, comesBefore);
            if (found != events->end() && *found == event) {
                return Position{&lane, static_cast<std::size_t>(&block - lane.blocks.data()),
                                static_cast<std::size_t>(found - events->begin())};
            }
        }
    }
    return std::nullopt;
}

/// The last event of a lane that ends before `time`, and the one after it.
std::vector<Event> neighbours(const Trace& trace, const TraceLane& lane, Time time)
{
    const auto block =
        std::ranges::partition_point(lane.blocks, [&](const Block& each) { return each.range.end < time; });
    std::vector<Event> found;
    if (block != lane.blocks.begin() && (block == lane.blocks.end() || block->range.start > time))
        found.push_back(trace.events(lane, *std::prev(block))->back());
    if (block != lane.blocks.end()) {
        const Trace::Events events = trace.events(lane, *block);
        const auto after = std::ranges::partition_point(*events, [&](const Event& each) { return each.end < time; });
        if (after != events->begin())
            found.push_back(*std::prev(after));
        found.push_back(*after);
    }
    return found;
}

void appendCorrelated(const Trace& trace, const TraceTrack& track, std::uint64_t correlation, std::vector<Event>& out)
{
    for (const TraceLane& lane : track.lanes) {
        for (const Block& block : lane.blocks) {
            if (correlation < block.firstCorrelation || correlation > block.lastCorrelation)
                continue;
            const Trace::Events events = trace.events(lane, block);
            std::ranges::copy_if(*events, std::back_inserter(out),
                                 [&](const Event& event) { return event.correlation == correlation; });
        }
    }
}

/// The bar of the launch of a graph that this is a node of.
std::optional<Event> graphLaunchOf(const Trace& trace, const Event& node)
{
    const std::optional<Track> view = graphViewOf(trace.trackOf(node), trace.signature(node.signature));
    const std::optional<TrackId> bars = view ? trace.find(*view) : std::nullopt;
    std::optional<Event> found;
    for (const TraceLane& lane : bars ? std::span(trace.tracks()[*bars].lanes) : std::span<const TraceLane>()) {
        for (const Event& bar : neighbours(trace, lane, node.end)) {
            const bool fits = bar.start <= node.start && bar.end >= node.end &&
                              graphOfNode(bar.graphNode()) == graphOfNode(node.graphNode()) &&
                              (node.correlation == 0 || node.correlation == bar.correlation);
            if (fits && (!found || comesBefore(*found, bar)))
                found = bar;
        }
    }
    return found;
}

/// Adds the nodes in the bodies of conditional nodes, which have no correlation.
void addBodies(const Trace& trace, std::vector<Event>& nodes)
{
    const std::optional<Event> bar = nodes.empty() ? std::nullopt : graphLaunchOf(trace, nodes.front());
    if (!bar || bar->amount <= nodes.size())
        return;
    const std::vector<TrackId> streams = tracksOfKinds(trace, {TrackKind::Stream}, trace.trackOf(*bar).process);
    for (EventCursor cursor(trace, streams, bar->range()); const Event* node = cursor.next();) {
        if (node->correlation == 0 && graphLaunchOf(trace, *node) == bar)
            nodes.push_back(*node);
    }
    std::ranges::sort(nodes, comesBefore);
}

} // namespace

std::vector<TrackId> tracksOfKinds(const Trace& trace, std::initializer_list<TrackKind> kinds,
                                   std::optional<std::uint32_t> process)
{
    std::vector<TrackId> ids;
    for (TrackId id = 0; const Track& track : trace.catalog().tracks) {
        if (std::ranges::count(kinds, track.kind) > 0 && track.process == process.value_or(track.process))
            ids.push_back(id);
        ++id;
    }
    return ids;
}

std::vector<Span> spansIn(const Trace& trace, const TraceLane& lane, TimeRange range, int level)
{
    std::vector<Span> spans;
    appendSpans(spans, trace, lane, range, level);
    return spans;
}

void appendSpans(std::vector<Span>& spans, const Trace& trace, const TraceLane& lane, TimeRange range, int level)
{
    if (!lane.range().touches(range))
        return;
    // Merged short events reach at most two buckets past the start of their own.
    const Time from = std::max(range.start - (Time{2} << level), lane.range().start);
    const TileKey first = TileKey::at(level, from);
    const TileKey last = TileKey::at(level, std::min(range.end, lane.range().end));
    for (TileKey key = first; key <= last; ++key.index) {
        const Trace::Spans tile = trace.tile(lane, key);
        const auto begin = std::ranges::partition_point(*tile, [&](const Span& span) {
            const bool seenInEarlierTile = key != first && span.start < key.range().start;
            return seenInEarlierTile || span.end < range.start;
        });
        spans.insert(spans.end(), begin, std::partition_point(begin, tile->end(), [&](const Span& span) {
                         return span.start <= range.end;
                     }));
    }
}

std::optional<Event> nearestEvent(const Trace& trace, TrackId track, std::uint32_t depth, Time time, Time reach)
{
    std::optional<Event> nearest;
    for (const TraceLane& lane : trace.tracks().at(track).lanes) {
        if (lane.depth != depth)
            continue;
        for (const Event& event : neighbours(trace, lane, time)) {
            // The pieces of a live trace may overlap, and the shorter is then drawn on top.
            const bool isInner =
                nearest && event.start > nearest->start && event.end < nearest->end && distance(event, time) == 0;
            if (distance(event, time) <= reach &&
                (!nearest || isInner || distance(event, time) < distance(*nearest, time)))
                nearest = event;
        }
    }
    return nearest;
}

std::optional<std::uint32_t> depthOf(const Trace& trace, TrackId track, const Event& event)
{
    const std::optional<Position> position = locate(trace, track, event);
    return position ? std::optional(position->lane->depth) : std::nullopt;
}

std::optional<Event> originalOf(const Trace& trace, const Event& bar)
{
    for (const TraceLane& lane : trace.tracks().at(bar.track).lanes) {
        for (const Block& block : lane.blocksIn({bar.start, bar.start})) {
            const Trace::Events events = trace.events(lane, block);
            for (const Event& event : std::ranges::equal_range(*events, bar.start, {}, &Event::start)) {
                if (event.signature == bar.signature &&
                    (event.correlation == bar.correlation || event.correlation == 0) && event.detail == bar.detail)
                    return event;
            }
        }
    }
    return std::nullopt;
}

EventId idOf(const Trace& trace, const Event& event)
{
    const std::optional<Position> position = locate(trace.whole(), event.track, event);
    return position ? position->lane->firstId + position->lane->blocks[position->block].eventsBefore + position->index
                    : 0;
}

std::optional<Event> eventWithId(const Trace& trace, EventId id)
{
    for (const TraceTrack& track : trace.whole().tracks()) {
        for (const TraceLane& lane : track.lanes) {
            if (lane.firstId == 0 || id < lane.firstId || id - lane.firstId >= lane.count())
                continue;
            const Block& block =
                *std::prev(std::ranges::upper_bound(lane.blocks, id - lane.firstId, {}, &Block::eventsBefore));
            return trace.whole().events(lane, block)->at(id - lane.firstId - block.eventsBefore);
        }
    }
    return std::nullopt;
}

std::vector<Event> workOf(const Trace& trace, std::uint32_t process, std::uint64_t correlation)
{
    std::vector<Event> work;
    for (const TraceTrack& track : trace.whole().tracks()) {
        if (correlation != 0 && track.track.process == process && track.track.kind == TrackKind::Stream)
            appendCorrelated(trace.whole(), track, correlation, work);
    }
    std::ranges::sort(work, comesBefore);
    return work;
}

Launch launchOf(const Trace& trace, const Event& event)
{
    const std::uint64_t correlation =
        event.correlation != 0 ? event.correlation : graphLaunchOf(trace.whole(), event).value_or(event).correlation;
    Launch launch{.work = workOf(trace, trace.trackOf(event).process, correlation)};
    if (correlation == 0)
        return launch;
    addBodies(trace.whole(), launch.work);
    std::vector<Event> runtimeCalls;
    std::vector<Event> driverCalls;
    for (const TraceTrack& track : trace.whole().tracks()) {
        if (track.track.process != trace.trackOf(event).process)
            continue;
        if (track.track.kind == TrackKind::RuntimeApi)
            appendCorrelated(trace.whole(), track, correlation, runtimeCalls);
        else if (track.track.kind == TrackKind::DriverApi)
            appendCorrelated(trace.whole(), track, correlation, driverCalls);
    }
    if (const std::vector<Event>& calls = runtimeCalls.empty() ? driverCalls : runtimeCalls; !calls.empty())
        launch.call = std::ranges::min(calls, comesBefore);
    return launch;
}

std::optional<Event> parentOf(const Trace& trace, const Event& event)
{
    const Trace& whole = trace.whole();
    if (isWork(whole.signature(event.signature).kind))
        return launchOf(whole, event).call;
    const Track& own = whole.trackOf(event);
    std::optional<Event> innermost;
    for (const TraceTrack& track : whole.tracks()) {
        if (own.thread == 0 || track.track.thread != own.thread || track.track.process != own.process)
            continue;
        for (const TraceLane& lane : track.lanes) {
            for (const Event& each : neighbours(whole, lane, event.end)) {
                if (each.end >= event.end && comesBefore(each, event) &&
                    (!innermost || comesBefore(*innermost, each)) &&
                    traitsOf(whole.signature(each.signature).kind).role == KindRole::Parent)
                    innermost = each;
            }
        }
    }
    return innermost;
}

} // namespace warpline
