#include "core/store/TraceWriter.h"

#include "core/store/Compression.h"

namespace warpline {
namespace {

constexpr std::size_t entriesPerPage = 2048;

Section essentialSection(SectionType type, std::uint32_t first = 0)
{
    return {.type = type, .version = versionOf(type), .essential = true, .first = first};
}

} // namespace

TraceWriter::TraceWriter(File& file) : m_file(file)
{
    writeHeader(m_file, traceFormat);
}

void TraceWriter::setCatalog(const Catalog& catalog)
{
    std::erase_if(m_directory.sections, [](const Section& section) { return section.type == SectionType::Catalog; });
    addSection(essentialSection(SectionType::Catalog), encodeFields(catalog));
}

template <typename Entry>
void TraceWriter::addPages(Section section, std::size_t count, const std::function<Entry(std::uint32_t)>& entryAt)
{
    for (std::uint32_t written = 0; written < count;) {
        section.first = written;
        Page<Entry> page;
        while (written < count && page.entries.size() < entriesPerPage)
            page.entries.push_back(entryAt(written++));
        addSection(section, encodeFields(page));
    }
}

void TraceWriter::addStrings(std::size_t count, const std::function<std::string(StringId)>& stringAt)
{
    addPages(essentialSection(SectionType::Strings), count, stringAt);
}

void TraceWriter::addSignatures(std::size_t count, const std::function<Signature(SignatureId)>& signatureAt)
{
    addPages(essentialSection(SectionType::Signatures), count, signatureAt);
}

void TraceWriter::addMeasurements(std::size_t count, const std::function<Measurement(std::uint32_t)>& measurementAt)
{
    addPages({.type = SectionType::Measurements, .version = versionOf(SectionType::Measurements)}, count,
             measurementAt);
}

void TraceWriter::addSegment(const Segment& segment)
{
    addSection(essentialSection(SectionType::Segment, m_segments++), encodeFields(segment));
}

void TraceWriter::indexLastSegment(const SegmentIndex& index)
{
    addSection({.type = SectionType::Index, .version = versionOf(SectionType::Index), .first = m_segments - 1},
               encodeFields(index));
}

void TraceWriter::addSection(Section section, std::string_view payload)
{
    // The frame repeats what the directory says of it, so a file that has lost its directory still explains itself.
    std::string frame;
    putSized(frame, encodeFields(section));
    putSized(frame, compress(payload));
    section.extent = appendFrame(m_file, FrameType::Section, frame);
    m_directory.sections.push_back(section);
}

void appendCommit(File& file, const Directory& directory)
{
    std::string footer;
    putFixed(footer, appendFrame(file, FrameType::Directory, encodeFields(directory)).offset);
    footer.append(footerMagic);
    appendFrame(file, FrameType::Footer, footer);
}

} // namespace warpline
