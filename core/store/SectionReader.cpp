#include "core/store/SectionReader.h"

#include "core/store/Compression.h"

namespace warpline {
namespace {

constexpr std::size_t searchWindow = 1U << 16;
/// The segment section of a thousand million events is about 10 MB.
constexpr std::size_t largestSection = std::size_t{1} << 30;

std::optional<Directory> directoryEndingAt(const File& file, std::uint64_t end)
{
    if (end < fileHeaderSize + footerSize)
        return std::nullopt;
    const std::optional<std::string> footer = tryReadFrame(file, FrameType::Footer, end - footerSize);
    if (!footer)
        return std::nullopt;
    const std::optional<std::string> directory =
        tryReadFrame(file, FrameType::Directory, ByteReader(*footer).fixed<std::uint64_t>());
    if (!directory)
        return std::nullopt;
    return decodeFields<Directory>(*directory);
}

void dropUnknownSections(const File& file, Directory& directory)
{
    std::erase_if(directory.sections, [&](const Section& section) {
        const bool isKnown = section.version != 0 && section.version == versionOf(section.type);
        if (!isKnown && section.essential) {
            refuseNewer(file, "it has a section of type " + std::to_string(static_cast<std::uint32_t>(section.type)) +
                                  ", version " + std::to_string(section.version));
        }
        return !isKnown;
    });
}

} // namespace

LastCommit findLastCommit(const File& file)
{
    checkHeader(file, traceFormat);
    for (std::uint64_t end = file.size(); end > fileHeaderSize;) {
        const std::uint64_t start = end - std::min<std::uint64_t>(end, searchWindow);
        const std::string window = file.read(start, end - start + footerMagic.size() - 1);
        for (std::size_t at = window.rfind(footerMagic); at != std::string::npos;
             at = at == 0 ? std::string::npos : window.rfind(footerMagic, at - 1)) {
            const std::uint64_t footerEnd = start + at + footerMagic.size();
            if (std::optional<Directory> directory = directoryEndingAt(file, footerEnd)) {
                dropUnknownSections(file, *directory);
                return {std::move(*directory), footerEnd};
            }
        }
        end = start;
    }
    throw DamagedData("its end is missing or spoilt");
}

std::string readSection(const File& file, const Section& section)
{
    const std::string frame = readFrame(file, FrameType::Section, section.extent);
    ByteReader in(frame);
    in.sized();
    return decompress(in.sized(), largestSection);
}

} // namespace warpline
