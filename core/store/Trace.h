#pragma once

#include "core/base/Error.h"
#include "core/model/Arguments.h"
#include "core/model/CallStack.h"
#include "core/model/Catalog.h"
#include "core/model/Measurement.h"
#include "core/store/Segment.h"

#include <memory>

namespace warpline {

class StoredPass;
class StoredSegment;
struct TraceParts;

/// A lane as a reader sees it.
struct TraceLane {
    std::uint32_t depth = 0;
    std::span<const Block> blocks; ///< Never empty.
    std::span<const StoredTile> tiles;
    const StoredSegment* segment = nullptr;
    TrackId track = 0;
    const StoredPass* pass = nullptr; ///< If it is the view of one.
    EventId firstId = 0;              ///< 0 in a view, whose events have their ids elsewhere.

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
    /// Whether that file has all of it: no pass had to be run again, and it is no excerpt.
    bool isAllInFile() const;
    const Catalog& catalog() const;
    /// For a reader that finds the index at odds with the events: "has a gap where there is none".
    DamagedTrace indexDamage(std::string_view what) const;

    /// An excerpt has the events that start in its scope. Ids, launches and causes are those of the whole trace.
    bool isExcerpt() const;
    TimeRange scope() const;
    /// Itself, unless it is an excerpt.
    const Trace& whole() const;

    /// The cards that have tracks, in order of id.
    const std::vector<Gpu>& gpus() const;
    /// The one that a track of the catalog is on; null if it is on none.
    const Gpu* gpuOf(TrackId track) const;
    /// By TrackId: the catalog's tracks, then the views.
    const std::vector<TraceTrack>& tracks() const;
    std::optional<TrackId> find(const Track& track) const;
    /// From the first event to the last. This and eventCount() leave out the tracks that were watched from outside.
    TimeRange range() const;
    std::uint64_t eventCount() const;
    /// The same with them.
    TimeRange extent() const;
    std::uint64_t storedCount() const;

    const std::string& text(StringId id) const;
    std::size_t textCount() const;
    const Signature& signature(SignatureId id) const;
    std::size_t signatureCount() const;
    const std::string& nameOf(const Event& event) const { return text(signature(event.signature).name); }
    const Track& trackOf(const Event& event) const { return catalog().tracks[event.track]; }

    std::vector<StackFrame> frames(StackRef stack) const;
    /// Its caller is an earlier one.
    const StackEntry& stackEntry(StackId id) const;
    const FrameEntry& frameEntry(std::uint32_t id) const;
    StackFrame frame(std::uint32_t id) const;
    std::vector<Argument> arguments(ArgumentsId id) const;
    /// Throws if the frames, stacks or arguments are damaged.
    void readAllTables() const;

    std::size_t measuredCount() const;
    const Measurement& measured(std::uint32_t index) const;
    /// Null unless `kernel` was launched under counters.
    const Measurement* measurementOf(const Event& kernel) const;

    /// Whether every segment has an index. Otherwise there are no views, totals or device figures.
    bool isIndexed() const;
    /// A track and signature have one total in each segment.
    std::vector<Total> totals(EventKind kind) const;
    const std::vector<DeviceBusy>& devicesBusy() const;
    /// Null if it has not been run, as on a trace that is still growing.
    const StoredPass* pass(PassId id) const;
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
