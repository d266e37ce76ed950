#pragma once

// The structures of a trace file and their field numbers. docs/formats.md describes the layout.

#include "core/store/Frame.h"
#include "core/store/MeasurementFields.h"
#include "core/store/ModelFields.h"
#include "core/store/Segment.h"

namespace warpline {

enum class SectionType : std::uint32_t {
    Unknown = 0,
    Catalog = 1,
    Strings = 2,
    Signatures = 3,
    Segment = 4,
    Index = 5, ///< Derived from a segment. One of another version is ignored and rebuilt.
    Measurements = 6,
};

/// The version of a section that this release writes and reads; 0 for a type that it does not know.
constexpr std::uint32_t versionOf(SectionType type)
{
    if (type == SectionType::Index)
        return 3;
    return type <= SectionType::Measurements ? 1 : 0;
}

struct Section {
    SectionType type = SectionType::Unknown;
    std::uint32_t version = 0;
    bool essential = false; ///< A reader that does not know this type and version must refuse the file.
    Extent extent;
    std::uint32_t first = 0; ///< The number of its first entry; for an index, the number of its segment.
};

struct Directory {
    std::vector<Section> sections;
};

/// A run of consecutive strings, signatures or measurements. They are stored in pages, so that opening a trace reads
/// none.
template <typename Entry>
struct Page {
    std::vector<Entry> entries;
};

template <typename AnyPage>
    requires Is<AnyPage, Page<std::string>> || Is<AnyPage, Page<Signature>> || Is<AnyPage, Page<Measurement>>
void fields(auto& field, AnyPage& page)
{
    field(1, page.entries);
}

/// The footer is a frame whose payload is the offset of a directory and then these bytes.
constexpr std::string_view footerMagic = "\x89WLTEND\n";
constexpr std::size_t footerSize = frameHeaderSize + sizeof(std::uint64_t) + footerMagic.size();

void fields(auto& field, Is<Extent> auto& extent)
{
    field(1, extent.offset);
    field(2, extent.size);
}

void fields(auto& field, Is<Section> auto& section)
{
    field(1, section.type);
    field(2, section.version);
    field(3, section.essential);
    field(4, section.extent);
    field(5, section.first);
}

void fields(auto& field, Is<Directory> auto& directory)
{
    field(1, directory.sections);
}

void fields(auto& field, Is<Block> auto& block)
{
    field(1, block.extent);
    field(2, block.count);
    field(3, block.range);
    field(4, block.firstCorrelation);
    field(5, block.lastCorrelation);
}

void fields(auto& field, Is<TileKey> auto& key)
{
    field(1, key.level);
    field(2, key.index);
}

void fields(auto& field, Is<StoredTile> auto& tile)
{
    field(1, tile.key);
    field(2, tile.extent);
}

void fields(auto& field, Is<Lane> auto& lane)
{
    field(1, lane.track);
    field(2, lane.depth);
    field(3, lane.busy);
    field(4, lane.blocks);
}

void fields(auto& field, Is<LaneTiles> auto& lane)
{
    field(1, lane.tiles);
}

void fields(auto& field, Is<Segment> auto& segment)
{
    field(1, segment.lanes);
}

void fields(auto& field, Is<TotalsPage> auto& page)
{
    field(1, page.kind);
    field(2, page.extent);
}

void fields(auto& field, Is<DeviceBusy> auto& device)
{
    field(1, device.stream);
    field(2, device.range);
    field(3, device.busy);
    field(4, device.computing);
    field(5, device.copying);
    field(6, device.overlap);
}

void fields(auto& field, Is<Event> auto& event)
{
    field(1, event.start);
    field(2, event.end);
    field(3, event.track);
    field(4, event.signature);
    field(5, event.correlation);
    field(6, event.amount);
    field(7, event.detail);
}

void fields(auto& field, Is<GapSpot> auto& spot)
{
    field(1, spot.signature);
    field(2, spot.count);
    field(3, spot.time);
    field(4, spot.avoidable);
    field(5, spot.longest);
}

void fields(auto& field, Is<KernelLaunches> auto& kernel)
{
    field(1, kernel.name);
    field(2, kernel.count);
    field(3, kernel.cost);
    field(4, kernel.latency);
    field(5, kernel.duration);
    field(6, kernel.shorterThanCost);
}

void fields(auto& field, Is<LaunchBin> auto& bin)
{
    field(1, bin.cost);
    field(2, bin.latency);
    field(3, bin.duration);
}

void fields(auto& field, Is<IdleIndex> auto& index)
{
    field(1, index.spots);
    field(2, index.kernels);
    field(3, index.bins);
}

void fields(auto& field, Is<SegmentIndex> auto& index)
{
    field(1, index.views);
    field(2, index.tiles);
    field(3, index.totals);
    field(4, index.devices);
    field(5, index.idle);
}

} // namespace warpline
