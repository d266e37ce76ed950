#pragma once

#include "core/model/Catalog.h"
#include "core/model/Measurement.h"
#include "core/store/PagedEntries.h"
#include "core/store/Segment.h"

namespace warpline {

/// A segment, and the file that has its blocks.
class StoredSegment {
public:
    /// Throws DamagedData if the lanes contradict themselves.
    StoredSegment(std::shared_ptr<const File> holder, Segment segment, std::optional<SegmentIndex> derived);

    std::shared_ptr<const File> file;
    std::uint64_t serial = 0; ///< Unlike its address, never used again.
    std::uint64_t eventCount = 0;
    bool isIndexed = false;
    std::vector<Lane> lanes;      ///< Views included.
    std::vector<LaneTiles> tiles; ///< For each lane.
    std::vector<TotalsPage> totals;
    std::vector<DeviceBusy> devices;
    IdleIndex idle;
};

struct TraceCaches;
/// Smaller than the usual ones, for a trace that is read once from start to end.
std::shared_ptr<TraceCaches> cachesForOnePass();

/// What a Trace is made of. Copies share all but the catalog, so the traces of a growing run cost little each.
struct TraceParts {
    TraceParts();

    Catalog catalog;
    PagedEntries<std::string> strings;
    PagedEntries<Signature> signatures;
    PagedEntries<Measurement> measurements; ///< In order of process and correlation.
    std::vector<std::shared_ptr<const StoredSegment>> segments;
    std::shared_ptr<const File> file; ///< Where all this was read from. Null if it was put together in memory.
    std::shared_ptr<TraceCaches> caches;
};

} // namespace warpline
