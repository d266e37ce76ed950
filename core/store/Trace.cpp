#include "core/store/Trace.h"

#include "core/store/Cache.h"
#include "core/store/SectionReader.h"

namespace warpline {
namespace {

constexpr std::size_t blockCacheBytes = std::size_t{96} << 20;
constexpr std::size_t tileCacheBytes = std::size_t{64} << 20;

/// Runs `read`, and puts the file's name on any damage that it finds.
template <typename Read>
decltype(auto) namingDamage(const File& file, const Read& read)
{
    try {
        return read();
    } catch (const DamagedData& damage) {
        throw Error(file.path() + " is damaged: " + damage.what() + "; copy it again from where it was made");
    }
}

void checkBlocks(const Lane& lane)
{
    Time previousEnd = -timeLimit;
    for (const Block& block : lane.blocks) {
        if (block.count == 0 || !block.range.isValid() || block.range.start < previousEnd)
            throw DamagedData("the blocks of a lane are out of order");
        previousEnd = block.range.end;
    }
    if (lane.blocks.empty() || lane.busy < 0 || lane.busy > previousEnd - lane.blocks.front().range.start)
        throw DamagedData("a lane contradicts its blocks");
}

} // namespace

std::span<const Block> TraceLane::blocksIn(TimeRange range) const
{
    const auto first =
        std::ranges::partition_point(blocks, [&](const Block& block) { return block.range.end < range.start; });
    return {first, std::partition_point(first, blocks.end(),
                                        [&](const Block& block) { return block.range.start <= range.end; })};
}

struct Trace::Content {
    explicit Content(File opened) : file(std::move(opened)) {}

    void load();
    void loadCatalog(const Directory& directory);
    SegmentIndex loadIndex(const Directory& directory);
    void loadSegment(const Section& section, SegmentIndex index);
    void numberEvents();
    void addLane(Lane lane, LaneTiles tiles);

    File file;
    Catalog catalog;
    std::vector<TraceTrack> tracks;
    std::map<Track, TrackId> trackIds;
    TimeRange range;
    std::uint64_t eventCount = 0;
    PagedEntries<std::string> strings;
    PagedEntries<Signature> signatures;
    bool isIndexed = true;
    std::vector<TotalsPage> totals;
    std::vector<DeviceBusy> devices;
    Cache<std::uint64_t, Event> blockCache{blockCacheBytes};
    Cache<std::pair<const TraceLane*, TileKey>, Span> tileCache{tileCacheBytes};
};

void Trace::Content::load()
{
    const LastCommit commit = findLastCommit(file);
    loadCatalog(commit.directory);
    SegmentIndex index = loadIndex(commit.directory);
    for (const Section& section : commit.directory.sections) {
        if (section.type == SectionType::Strings)
            strings.addPage(section);
        else if (section.type == SectionType::Signatures)
            signatures.addPage(section);
        else if (section.type == SectionType::Segment)
            loadSegment(section, std::exchange(index, {}));
    }
    numberEvents();
    if (const std::uint64_t size = file.size(); size > commit.end) {
        catalog.warnings.push_back("The last " + std::to_string(size - commit.end) +
                                   " bytes of the file are an addition that was not completed, and are ignored.");
    }
}

void Trace::Content::loadCatalog(const Directory& directory)
{
    const auto section = std::ranges::find(directory.sections, SectionType::Catalog, &Section::type);
    if (section == directory.sections.end())
        throw DamagedData("it has no catalog");
    catalog = decodeFields<Catalog>(readSection(file, *section));
    catalog.sortForLookup();
    for (const Track& track : catalog.tracks) {
        if (track.process >= catalog.processes.size() || track.isView())
            throw DamagedData("its catalog contradicts itself");
        trackIds.emplace(track, static_cast<TrackId>(tracks.size()));
        tracks.push_back({.track = track});
    }
}

/// Figures such as a device's busy time cannot be summed over segments, so only a lone segment's index is of use.
SegmentIndex Trace::Content::loadIndex(const Directory& directory)
{
    const auto section = std::ranges::find(directory.sections, SectionType::Index, &Section::type);
    const auto segments = std::ranges::count(directory.sections, SectionType::Segment, &Section::type);
    isIndexed = segments == 0;
    if (segments != 1 || section == directory.sections.end())
        return {};
    try {
        auto index = decodeFields<SegmentIndex>(readSection(file, *section));
        isIndexed = true;
        return index;
    } catch (const DamagedData&) {
        catalog.warnings.emplace_back("The file's index is damaged, and was rebuilt from its events.");
        return {};
    }
}

void Trace::Content::loadSegment(const Section& section, SegmentIndex index)
{
    auto segment = decodeFields<Segment>(readSection(file, section));
    std::ranges::move(index.views, std::back_inserter(segment.lanes));
    index.tiles.resize(segment.lanes.size());
    for (std::size_t lane = 0; lane < segment.lanes.size(); ++lane)
        addLane(std::move(segment.lanes[lane]), std::move(index.tiles[lane]));
    totals = std::move(index.totals);
    devices = std::move(index.devices);
}

/// By track, then depth, then time. That does not depend on how the file is laid out, so ids survive a new index.
void Trace::Content::numberEvents()
{
    for (TraceTrack& track : std::span(tracks).first(catalog.tracks.size())) {
        std::ranges::stable_sort(track.lanes, {}, &TraceLane::depth);
        for (TraceLane& lane : track.lanes) {
            range = eventCount == 0 ? lane.range() : range.united(lane.range());
            for (const Block& block : lane.blocks) {
                lane.firstIds.push_back(eventCount + 1);
                eventCount += block.count;
            }
        }
    }
}

void Trace::Content::addLane(Lane lane, LaneTiles tiles)
{
    checkBlocks(lane);
    const auto [entry, isNew] = trackIds.try_emplace(lane.track, static_cast<TrackId>(tracks.size()));
    if (isNew) {
        if (!lane.track.isView() || lane.track.process >= catalog.processes.size())
            throw DamagedData("a lane belongs to no track");
        tracks.push_back({.track = lane.track});
    }
    TraceTrack& track = tracks[entry->second];
    if (lane.depth > track.depths)
        throw DamagedData("a track skips a lane");

    const TraceLane& added = track.lanes.emplace_back(
        TraceLane{.depth = lane.depth, .blocks = std::move(lane.blocks), .tiles = std::move(tiles.tiles)});
    track.range = track.count == 0 ? added.range() : track.range.united(added.range());
    track.depths = std::max(track.depths, lane.depth + 1);
    track.busy = std::min(track.busy, timeLimit) + std::min(lane.busy, timeLimit);
    for (const Block& block : added.blocks)
        track.count += block.count;
}

Trace::Trace(File file) : m_content(std::make_unique<Content>(std::move(file)))
{
    namingDamage(m_content->file, [&] { m_content->load(); });
}

Trace::~Trace() = default;

const File& Trace::file() const
{
    return m_content->file;
}

const Catalog& Trace::catalog() const
{
    return m_content->catalog;
}

const std::vector<TraceTrack>& Trace::tracks() const
{
    return m_content->tracks;
}

TimeRange Trace::range() const
{
    return m_content->range;
}

std::uint64_t Trace::eventCount() const
{
    return m_content->eventCount;
}

const std::string& Trace::text(StringId id) const
{
    return namingDamage(file(), [&]() -> const std::string& { return m_content->strings.at(file(), id); });
}

std::size_t Trace::textCount() const
{
    return namingDamage(file(), [&] { return m_content->strings.size(file()); });
}

const Signature& Trace::signature(SignatureId id) const
{
    return namingDamage(file(), [&]() -> const Signature& { return m_content->signatures.at(file(), id); });
}

std::size_t Trace::signatureCount() const
{
    return namingDamage(file(), [&] { return m_content->signatures.size(file()); });
}

bool Trace::isIndexed() const
{
    return m_content->isIndexed;
}

std::vector<Total> Trace::totals(EventKind kind) const
{
    return namingDamage(file(), [&] {
        std::vector<Total> all;
        for (const TotalsPage& page : m_content->totals) {
            if (page.kind != kind)
                continue;
            for (const Total& total : unpackTotals(readFrame(file(), FrameType::Totals, page.extent))) {
                if (total.track >= catalog().tracks.size() || total.count == 0)
                    throw DamagedData("its totals contradict its catalog");
                all.push_back(total);
            }
        }
        return all;
    });
}

const std::vector<DeviceBusy>& Trace::devicesBusy() const
{
    return m_content->devices;
}

std::vector<Event> Trace::readEvents(const TraceLane& lane, const Block& block) const
{
    return namingDamage(file(), [&] {
        const FrameType type = lane.firstIds.empty() ? FrameType::ViewBlock : FrameType::EventBlock;
        std::vector<Event> events = unpackEvents(readFrame(file(), type, block.extent));
        const std::size_t trackCount = catalog().tracks.size();
        if (events.size() != block.count || TimeRange{events.front().start, events.back().end} != block.range ||
            std::ranges::any_of(events, [&](const Event& event) { return event.track >= trackCount; }))
            throw DamagedData("a block contradicts the list of blocks");
        return events;
    });
}

Trace::Events Trace::events(const TraceLane& lane, const Block& block) const
{
    return m_content->blockCache.get(block.extent.offset, [&] { return readEvents(lane, block); });
}

Trace::Spans Trace::tile(const TraceLane& lane, TileKey key) const
{
    return m_content->tileCache.get({&lane, key}, [&] {
        const auto stored = std::ranges::lower_bound(lane.tiles, key, {}, &StoredTile::key);
        if (stored != lane.tiles.end() && stored->key == key)
            return namingDamage(file(),
                                [&] { return unpackSpans(readFrame(file(), FrameType::Tile, stored->extent)); });
        std::vector<Events> blocks;
        std::vector<std::span<const Event>> runs;
        for (const Block& block : lane.blocksIn(key.range()))
            runs.emplace_back(*blocks.emplace_back(events(lane, block)));
        return computeTile(key, runs);
    });
}

} // namespace warpline
