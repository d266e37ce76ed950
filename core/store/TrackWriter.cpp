#include "core/store/TrackWriter.h"

namespace warpline {

TrackWriter::TrackWriter(File& file, const Track& track, const Granularity& granularity, Tiles tiles)
    : m_file(file), m_track(track), m_granularity(granularity), m_tiles(tiles)
{
}

void TrackWriter::add(const Event& event)
{
    OpenLane& open = laneFor(event);
    if (open.pending.size() == m_granularity.eventsPerBlock)
        writeBlock(open, false);
    open.pending.push_back(event);
}

TrackWriter::OpenLane& TrackWriter::laneFor(const Event& event)
{
    std::uint32_t depth = 0;
    if (event.start >= m_topEnd) {
        m_topEnd = event.end;
    } else {
        for (; !m_busyUntil.empty() && m_busyUntil.top().first <= event.start; m_busyUntil.pop())
            m_free.push(m_busyUntil.top().second);
        if (m_free.empty()) {
            depth = static_cast<std::uint32_t>(m_lanes.size());
        } else {
            depth = m_free.top();
            m_free.pop();
        }
        m_busyUntil.emplace(event.end, depth);
    }
    if (depth == m_lanes.size())
        m_lanes.push_back({.lane = {.track = m_track, .depth = depth}});
    return m_lanes[depth];
}

void TrackWriter::writeBlock(OpenLane& open, bool isLast)
{
    Block block{.extent = appendFrame(m_file, m_track.isView() ? FrameType::ViewBlock : FrameType::EventBlock,
                                      packEvents(open.pending)),
                .count = static_cast<std::uint32_t>(open.pending.size()),
                .range = {open.pending.front().start, open.pending.back().end}};
    for (const Event& event : open.pending) {
        open.lane.busy += event.duration();
        if (event.correlation == 0)
            continue;
        if (block.firstCorrelation == 0 || event.correlation < block.firstCorrelation)
            block.firstCorrelation = event.correlation;
        block.lastCorrelation = std::max(block.lastCorrelation, event.correlation);
    }
    open.lane.blocks.push_back(block);

    const bool mayBeDense = !isLast || open.pending.size() > m_granularity.tileThreshold;
    if (m_tiles == Tiles::Store && !open.tileMaker && mayBeDense) {
        open.tileMaker = std::make_unique<TileMaker>(
            m_granularity.tileThreshold, [this, &open](TileKey key, std::span<const Span> spans) {
                open.tiles.tiles.push_back({key, appendFrame(m_file, FrameType::Tile, packSpans(spans))});
            });
    }
    if (open.tileMaker)
        open.tileMaker->add(open.pending);
    open.pending.clear();
}

void TrackWriter::finish(std::vector<Lane>& lanes, std::vector<LaneTiles>& tiles)
{
    for (OpenLane& open : m_lanes) {
        writeBlock(open, true);
        if (open.tileMaker)
            open.tileMaker->finish();
        std::ranges::sort(open.tiles.tiles, {}, &StoredTile::key);
        lanes.push_back(std::move(open.lane));
        tiles.push_back(std::move(open.tiles));
    }
    m_lanes.clear();
}

} // namespace warpline
