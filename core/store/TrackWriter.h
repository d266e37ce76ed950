#pragma once

#include "core/store/Segment.h"

#include <queue>

#include <deque>
#include <memory>

namespace warpline {

/// The sizes that a trace is cut into. They change speed and memory, never content; tests make them small.
struct Granularity {
    std::size_t eventsPerBlock = 4096;
    std::size_t eventsPerSegment = std::size_t{1} << 20; ///< What the builder holds in memory: 48 MB.
    std::uint64_t tileThreshold = TileMaker::defaultThreshold;
};

/// Writes the events of one track, given in order, as the blocks of as few lanes as they need. Each event goes to the
/// shallowest lane that is free, so nested ranges come out at their depth.
class TrackWriter {
public:
    enum class Tiles : bool { Skip, Store };

    TrackWriter(File& file, const Track& track, const Granularity& granularity, Tiles tiles);
    TrackWriter(const TrackWriter&) = delete;
    TrackWriter& operator=(const TrackWriter&) = delete;
    ~TrackWriter() = default;

    void add(const Event& event);
    /// Appends one entry to each list for every lane.
    void finish(std::vector<Lane>& lanes, std::vector<LaneTiles>& tiles);

private:
    struct OpenLane {
        Lane lane;
        std::vector<Event> pending;
        std::unique_ptr<TileMaker> tileMaker;
        LaneTiles tiles;
    };

    template <typename Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    OpenLane& laneFor(const Event& event);
    void writeBlock(OpenLane& open, bool isLast);

    File& m_file;
    Track m_track;
    Granularity m_granularity;
    Tiles m_tiles;
    std::deque<OpenLane> m_lanes;
    Time m_topEnd = -timeLimit; ///< When the lane of depth 0 is free. Only the others go through the heaps.
    MinHeap<std::pair<Time, std::uint32_t>> m_busyUntil;
    MinHeap<std::uint32_t> m_free;
};

} // namespace warpline
