#include "core/import/Salvage.h"

#include "core/import/Import.h"
#include "core/import/Translator.h"
#include "core/model/Units.h"
#include "core/store/Trace.h"
#include "core/store/TraceReader.h"

namespace warpline {
namespace {

using FrameVisitor = std::function<void(FrameType, Extent, std::string_view payload)>;

/// The next offset whose four bytes are a frame's type. The checksum then tells whether it is one.
std::uint64_t nextLikelyFrame(const File& file, std::uint64_t from)
{
    constexpr std::size_t window = 4096;
    for (; from < file.size(); from += window) {
        const std::string bytes = file.read(from, window + sizeof(FrameType) - 1);
        for (std::size_t at = 0; at + sizeof(FrameType) <= bytes.size(); ++at) {
            const auto type = ByteReader(std::string_view(bytes).substr(at)).fixed<FrameType>();
            if (type >= FrameType::Section && type <= FrameType::Footer)
                return from + at;
        }
    }
    return from;
}

/// Returns how many bytes before `end` belong to no intact frame.
std::uint64_t visitFrames(const File& file, std::uint64_t end, const FrameVisitor& visit)
{
    // In damaged data a false frame may claim any size, and each would be read to be checked.
    constexpr std::uint64_t largestAfterDamage = 1U << 20;
    std::uint64_t skipped = 0;
    for (std::uint64_t offset = fileHeaderSize, expected = offset; offset < end;) {
        std::string header = file.read(offset, frameHeaderSize);
        header.resize(frameHeaderSize);
        ByteReader in(header);
        const auto type = in.fixed<FrameType>();
        const bool isWorthChecking = offset == expected || in.fixed<std::uint32_t>() <= largestAfterDamage;
        if (const auto payload = isWorthChecking ? tryReadFrame(file, type, offset) : std::nullopt) {
            const Extent extent{offset, static_cast<std::uint32_t>(frameHeaderSize + payload->size())};
            visit(type, extent, *payload);
            expected = offset += extent.size;
        } else {
            const std::uint64_t next = std::min(nextLikelyFrame(file, offset + 1), end);
            skipped += next - std::exchange(offset, next);
        }
    }
    return skipped;
}

/// The sections with names, as their own frames describe them.
Directory nameSections(const File& file)
{
    Directory directory;
    visitFrames(file, file.size(), [&](FrameType type, Extent extent, std::string_view payload) {
        if (type != FrameType::Section)
            return;
        auto section = decodeFields<Section>(ByteReader(payload).sized());
        section.extent = extent;
        // Analysing a kernel writes these two anew.
        if (section.type == SectionType::Catalog || (section.type == SectionType::Measurements && section.first == 0))
            std::erase_if(directory.sections, [&](const Section& earlier) { return earlier.type == section.type; });
        if (section.version == versionOf(section.type) && section.type != SectionType::Segment &&
            section.type != SectionType::Index)
            directory.sections.push_back(section);
    });
    return directory;
}

/// How many events the file had, if it can still tell.
std::optional<std::uint64_t> listedEvents(const File& file)
{
    try {
        return Trace(file.duplicate()).eventCount();
    } catch (const DamagedTrace&) {
        return std::nullopt;
    }
}

} // namespace

bool isIntactTrace(const File& file)
{
    try {
        return visitFrames(file, findLastCommit(file).end, [](FrameType, Extent, std::string_view) {}) == 0;
    } catch (const DamagedData&) {
        return false;
    }
}

void salvageTrace(const File& file, Import& import)
{
    const Trace names(readSections(file.duplicate(), nameSections(file)));
    import.catalog() = names.catalog();
    const Time origin = std::clamp<Time>(names.catalog().run.originUnixNs, 0, timeLimit);
    if (origin == 0)
        import.setClock(std::nullopt);
    Translator translator(import, names, 0, origin);
    translator.addMeasurements();

    const std::uint64_t skipped =
        visitFrames(file, file.size(), [&](FrameType type, Extent extent, std::string_view payload) {
            import.report(static_cast<double>(extent.offset) / static_cast<double>(file.size()));
            if (type != FrameType::EventBlock)
                return;
            for (const Event& event : unpackEvents(payload)) {
                try {
                    translator.add(event);
                } catch (const DamagedTrace&) {
                    import.builder().addLoss({.count = 1});
                }
            }
        });
    const std::uint64_t recovered = import.builder().eventCount();
    const bool hasAll = listedEvents(file) == recovered;
    import.catalog().run.cutShort = import.catalog().run.cutShort || !hasAll;
    import.catalog().warnings.push_back(
        "The file is damaged or cut short" +
        (skipped == 0 ? "" : " (" + formatCount(skipped, "byte is", "bytes are") + " spoilt)") + ". " +
        formatCount(recovered, "event was", "events were") +
        (hasAll ? " recovered, which is all." : " recovered; others may be missing."));
}

} // namespace warpline
