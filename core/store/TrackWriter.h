#pragma once

#include "core/store/Segment.h"

#include <queue>

#include <array>
#include <memory>

namespace warpline {

class Worker;
class WorkerPool;

/// The sizes that a trace is cut into. They change speed and memory, never content; tests make them small.
struct Granularity {
    std::size_t eventsPerBlock = 4096;
    std::size_t eventsPerSegment = std::size_t{1} << 18; ///< 12 MB. The builder holds two to seven.
    std::uint64_t tileThreshold = TileMaker::defaultThreshold;
    std::size_t cores = 0; ///< To build on. 0 is all that there are, unless the trace is small.
};

/// Gives events that come in order the shallowest lane that is free, so nested ranges come out at their depth.
class LaneChooser {
public:
    LaneChooser() { m_shallowEnds.fill(-timeLimit); }

    std::uint32_t depthFor(const Event& event)
    {
        for (std::uint32_t depth = 0; depth < shallowLanes; ++depth) {
            if (m_shallowEnds[depth] <= event.start) {
                m_shallowEnds[depth] = event.end;
                return depth;
            }
        }
        return deepDepthFor(event);
    }

private:
    /// So many lanes are searched one by one. Heaps keep the rare deeper ones from costing quadratic time.
    static constexpr std::uint32_t shallowLanes = 16;

    template <typename Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    std::uint32_t deepDepthFor(const Event& event);

    std::array<Time, shallowLanes> m_shallowEnds{};
    MinHeap<std::pair<Time, std::uint32_t>> m_busyUntil;
    MinHeap<std::uint32_t> m_free;
};

/// Writes the events of one track, given in order, as the blocks of as few lanes as they need.
class alignas(64) TrackWriter {
public:
    /// With `workers`, blocks are packed and written there, and tiles are made of them. Without, they are for
    /// a scratch file.
    TrackWriter(File& file, const Track& track, const Granularity& granularity, WorkerPool* workers);
    TrackWriter(const TrackWriter&) = delete;
    TrackWriter& operator=(const TrackWriter&) = delete;
    ~TrackWriter();

    void add(const Event& event)
    {
        const std::uint32_t depth = m_chooser.depthFor(event);
        if (depth == m_laneCount || pendingAt(depth).size() == m_eventsPerBlock)
            makeRoom(depth);
        std::vector<Event>& pending = pendingAt(depth);
        pending.push_back(event);
        // Thousands of lanes take turns.
        __builtin_prefetch(pending.data() + std::min(pending.size() + 2, pending.capacity()), 1);
    }
    /// After the last event.
    void close();
    /// Once the workers have caught up with close(): appends one entry to each list for every lane.
    void collect(std::vector<Lane>& lanes, std::vector<LaneTiles>& tiles);

private:
    class LaneWriter;

    std::vector<Event>& pendingAt(std::uint32_t depth) { return depth == 0 ? m_first : m_deeper[depth - 1]; }
    void makeRoom(std::uint32_t depth);
    void handOver(std::uint32_t depth, bool isLast);

    // What add() needs for most events comes first, to share a cache line.
    std::vector<Event> m_first;
    std::uint32_t m_laneCount = 0;
    std::size_t m_eventsPerBlock;
    LaneChooser m_chooser;
    std::vector<std::vector<Event>> m_deeper;
    std::uint64_t m_tileThreshold;
    File& m_file;
    Track m_track;
    WorkerPool* m_workers;
    std::vector<std::unique_ptr<LaneWriter>> m_lanes;
};

} // namespace warpline
