#include "core/journal/JournalWriter.h"

#include "core/base/Error.h"
#include "core/journal/Chunk.h"

#include <cerrno>
#include <cstdio>
#include <optional>
#include <utility>

namespace warpline {
namespace {

/// Far more than the distinct kernels of any program, and a few megabytes when each range has a name of its own.
constexpr std::size_t entriesWorthRemembering = 1U << 15;
/// A program may make ever new streams and threads.
constexpr std::ptrdiff_t mostDescriptions = 1024;
constexpr Time piecesInKeep = 4;
/// The launcher removes them sooner, unless it has been killed.
constexpr std::uint64_t mostPieces = 5 * piecesInKeep;

} // namespace

JournalWriter::JournalWriter(std::string path, Time keep) : m_firstPath(path), m_keep(keep)
{
    beginFile(std::move(path));
}

void JournalWriter::beginFile(std::string path)
{
    File file = File::create(path);
    writeHeader(file, journalFormat);
    m_path = std::move(path);
    m_pieceBeganAt = unixNow();
}

void JournalWriter::moveTo(std::string path)
{
    beginFile(std::move(path));
    m_chunk.clear();
    m_previousStart = 0;
    forgetIds();
    std::string recap;
    for (const auto& [type, body, isTransient] : m_descriptions) {
        putVarint(recap, static_cast<std::uint32_t>(type));
        putSized(recap, body);
    }
    put(JournalEntry::Recap, recap);
    append();
}

void JournalWriter::describe(JournalEntry type, std::string body, bool isTransient)
{
    put(type, body);
    const auto isRival = [&](const Description& each) { return each.isTransient && each.type == type; };
    if (type == JournalEntry::Run)
        std::erase_if(m_descriptions, [](const Description& each) { return each.type == JournalEntry::Run; });
    else if (std::ranges::count_if(m_descriptions, isRival) >= mostDescriptions)
        m_descriptions.erase(std::ranges::find_if(m_descriptions, isRival));
    if (Description entry{type, std::move(body), isTransient};
        std::ranges::find(m_descriptions, entry) == m_descriptions.end())
        m_descriptions.push_back(std::move(entry));
}

void JournalWriter::forgetIds()
{
    m_dictionary.clear();
    ++m_generation;
    put(JournalEntry::ForgetIds, std::string_view());
}

StringId JournalWriter::intern(std::string_view text)
{
    const std::size_t known = m_dictionary.strings().size();
    const StringId id = m_dictionary.intern(text);
    if (id == known)
        put(JournalEntry::String, text);
    return id;
}

SignatureId JournalWriter::intern(const Signature& signature)
{
    const std::size_t known = m_dictionary.signatures().size();
    const SignatureId id = m_dictionary.intern(signature);
    if (id == known)
        put(JournalEntry::Signature, encodeFields(signature));
    return id;
}

TrackId JournalWriter::intern(const Track& track)
{
    const std::size_t known = m_dictionary.tracks().size();
    const TrackId id = m_dictionary.intern(track);
    if (id == known)
        put(JournalEntry::Track, encodeFields(track));
    return id;
}

TrackId JournalWriter::intern(Track track, const Process& subject)
{
    track.process = subject.pid; // It only keeps the subjects' tracks apart.
    const std::size_t known = m_dictionary.tracks().size();
    const TrackId id = m_dictionary.intern(track);
    if (id == known) {
        addSubject(subject);
        put(JournalEntry::Track, encodeFields(track));
    }
    return id;
}

StackId JournalWriter::intern(std::span<const StackFrame> frames)
{
    const std::size_t strings = m_dictionary.strings().size();
    const std::size_t knownFrames = m_dictionary.frames().size();
    const std::size_t knownStacks = m_dictionary.stacks().size();
    const StackId id = m_dictionary.intern(frames);
    putStringsFrom(strings);
    for (const FrameEntry& frame : std::span(m_dictionary.frames()).subspan(knownFrames))
        put(JournalEntry::Frame, encodeFields(frame));
    for (const StackEntry& stack : std::span(m_dictionary.stacks()).subspan(knownStacks))
        put(JournalEntry::Stack, encodeFields(stack));
    return id;
}

ArgumentsId JournalWriter::intern(std::span<const Argument> arguments)
{
    const std::size_t strings = m_dictionary.strings().size();
    const std::size_t known = m_dictionary.argumentLists().size();
    const ArgumentsId id = m_dictionary.intern(arguments);
    putStringsFrom(strings);
    if (id == known)
        put(JournalEntry::Arguments, encodeFields(m_dictionary.argumentLists().back()));
    return id;
}

void JournalWriter::putStringsFrom(std::size_t first)
{
    for (; first < m_dictionary.strings().size(); ++first)
        put(JournalEntry::String, m_dictionary.strings()[first]);
}

void JournalWriter::put(JournalEntry type, const Event& event)
{
    const auto start = static_cast<std::uint64_t>(event.start);
    m_body.clear();
    putVarint(m_body, zigzag(start - static_cast<std::uint64_t>(m_previousStart)));
    putVarint(m_body, static_cast<std::uint64_t>(event.end) - start);
    putVarint(m_body, event.track);
    putVarint(m_body, event.signature);
    putVarint(m_body, event.correlation);
    putVarint(m_body, event.amount);
    putVarint(m_body, event.detail);
    put(type, m_body);
    m_unwrittenEvents += type == JournalEntry::Event ? 1 : 0;
    m_previousStart = event.start;
}

void JournalWriter::put(JournalEntry type, std::string_view body)
{
    putVarint(m_chunk, static_cast<std::uint32_t>(type));
    putSized(m_chunk, body);
}

void JournalWriter::flush()
{
    if (m_chunk.empty())
        return;
    if (m_dictionary.strings().size() + m_dictionary.signatures().size() + m_dictionary.tracks().size() >
        entriesWorthRemembering)
        forgetIds();
    try {
        // A disk that is nearly full may take each new piece and nothing more, and those would push out the good ones.
        if (!m_failure.empty() && isPieceDue(m_resumedAt))
            resume();
        if (m_failure.empty() && append() && m_keep > 0 && isPieceDue(m_pieceBeganAt))
            beginPiece();
    } catch (const Error& error) {
        if (m_keep == 0)
            throw;
        const std::string_view message = error.what(); // Its path would make each warning a new one.
        m_failure = m_failure.empty() ? message.substr(message.rfind(':') + 1) : m_failure;
    }
    if (!m_failure.empty())
        m_chunk.clear();
}

bool JournalWriter::isPieceDue(Time since) const
{
    return std::abs(unixNow() - since) >= m_keep / piecesInKeep;
}

void JournalWriter::end()
{
    if (!m_failure.empty())
        resume();
    put(JournalEntry::End, std::string_view());
    m_keep = 0;
}

void JournalWriter::beginPiece()
{
    const std::string path = pathOfPiece(m_pieces + 1);
    try {
        moveTo(path);
    } catch (const Error&) {
        std::remove(path.c_str());
        throw;
    }
    if (++m_pieces >= mostPieces)
        std::remove(pathOfPiece(m_pieces - mostPieces).c_str());
}

/// In a new piece, since the last may end in half a chunk, and lacks the ids of what was dropped.
void JournalWriter::resume()
{
    const std::uint64_t lost = m_unwrittenEvents;
    beginPiece();
    m_resumedAt = m_pieceBeganAt;
    // A reader that has the earlier pieces skips the recap.
    for (const auto& [type, body, isTransient] : m_descriptions) {
        if (type == JournalEntry::Device || type == JournalEntry::CardLinks || isTransient)
            put(type, body);
    }
    warn("For a while, the recording could not be written:" + std::exchange(m_failure, {}) + ".");
    if (lost > 0 && std::ranges::count(m_descriptions, JournalEntry::Process, &Description::type) > 0)
        add(Loss{.kind = LossKind::Dropped, .count = lost, .noticedUnixNs = unixNow()});
}

std::string JournalWriter::pathOfPiece(std::uint64_t piece) const
{
    const std::string number = std::to_string(piece);
    return piece == 0 ? m_firstPath
                      : m_firstPath.substr(0, m_firstPath.rfind('.')) + pieceMark +
                            std::string(10 - number.size(), '0') + number + std::string(journalSuffix);
}

/// False if the entries are held back.
bool JournalWriter::append()
{
    if (m_chunk.empty())
        return true;
    std::optional<File> file;
    try {
        file.emplace(File::openToAppend(m_path));
    } catch (const Error&) {
        // A program may be at its limit of descriptors for a moment.
        constexpr std::size_t mostHeldBack = std::size_t{32} << 20;
        if ((errno == EMFILE || errno == ENFILE) && m_chunk.size() < mostHeldBack)
            return false;
        throw;
    }
    appendChunk(*file, ChunkType::JournalBlock, m_chunk);
    m_unwrittenEvents = 0;
    m_chunk.clear();
    m_previousStart = 0;
    return true;
}

} // namespace warpline
