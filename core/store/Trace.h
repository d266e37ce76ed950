#pragma once

#include "core/model/Catalog.h"
#include "core/model/Error.h"
#include "core/model/Measurement.h"
#include "core/store/Segment.h"

#include <memory>

namespace warpline {

class StoredSegment;
struct TraceParts;

/// A lane as a reader sees it.
struct TraceLane {
    std::uint32_t depth = 0;
    std::span<const Block> blocks; ///< Never empty.
    std::span<const StoredTile> tiles;
    const StoredSegment* segment = nullptr;
    TrackId track = 0;
    EventId firstId = 0; ///< 0 in a view, whose events have their ids elsewhere.

    std::uint64_t count() const { return blocks.back().eventsBefore + blocks.back().count; }
    TimeRange range() const { return {blocks.front().range.start, blocks.back().range.end}; }
    /// The consecutive blocks that touch `range`.
    std::span<const Block> blocksIn(TimeRange range) const;
};

struct TraceTrack {
    Track track;
    std::vector<TraceLane> lanes; ///< From all segments, so several may have one depth.
    std::uint32_t depths = 0;
    std::uint64_t count = 0;
    Time busy = 0; ///< The sum of its events' durations.
    TimeRange range;
};

/// Thrown where a part of a trace's file turns out to be spoilt.
class DamagedTrace : public Error {
public:
    DamagedTrace(const std::string& path, const Error& cause);
};

/// A trace, opened for reading. Opening reads the catalog and the list of blocks; everything else is read on
/// demand, through caches of bounded size. Any number of threads may use one trace. A damaged part is reported
/// when it is first read.
class Trace {
public:
    using Events = std::shared_ptr<const std::vector<Event>>;
    using Spans = std::shared_ptr<const std::vector<Span>>;

    explicit Trace(File file);
    explicit Trace(TraceParts parts);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace();

    const TraceParts& parts() const;
    /// Throws for a trace that was put together in memory.
    const File& file() const;
    const Catalog& catalog() const;
    /// By TrackId: the catalog's tracks, then the views.
    const std::vector<TraceTrack>& tracks() const;
    std::optional<TrackId> find(const Track& track) const;
    /// From the first event to the last.
    TimeRange range() const;
    std::uint64_t eventCount() const;

    const std::string& text(StringId id) const;
    std::size_t textCount() const;
    const Signature& signature(SignatureId id) const;
    std::size_t signatureCount() const;
    const std::string& nameOf(const Event& event) const { return text(signature(event.signature).name); }
    const Track& trackOf(const Event& event) const { return catalog().tracks[event.track]; }

    std::size_t measuredCount() const;
    const Measurement& measured(std::uint32_t index) const;
    /// Null unless `kernel` was launched under counters.
    const Measurement* measurementOf(const Event& kernel) const;

    /// Whether every segment has an index. Otherwise there are no views, totals or device figures.
    bool isIndexed() const;
    /// A track and signature have one total in each segment.
    std::vector<Total> totals(EventKind kind) const;
    const std::vector<DeviceBusy>& devicesBusy() const;
    /// Empty for a trace that is still growing.
    const IdleIndex& idleIndex() const;
    /// Null if it did no work.
    const DeviceBusy* busyOf(const Gpu& gpu) const;

    Events events(const TraceLane& lane, const Block& block) const;
    /// The same without the cache, for one pass over many blocks.
    std::vector<Event> readEvents(const TraceLane& lane, const Block& block) const;
    Spans tile(const TraceLane& lane, TileKey key) const;

private:
    struct Content;
    std::unique_ptr<Content> m_content;
};

} // namespace warpline
