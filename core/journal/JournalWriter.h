#pragma once

#include "core/journal/JournalFormat.h"
#include "core/model/Dictionary.h"

namespace warpline {

/// Writes one journal. Entries collect in memory until flush() appends them as one checksummed chunk, so the file is
/// valid wherever it is cut. Times count from the Unix epoch, and `process` fields are left at zero.
class JournalWriter {
public:
    /// Fails if `path` exists. If the latest stretch is all there is to `keep`, it begins a new piece several times in
    /// each such stretch, and the earlier ones can be removed. It then also outlasts a disk that fails for a while.
    explicit JournalWriter(std::string path, Time keep = 0);

    /// Goes on in a new file that can be read without this one. What was not flushed is dropped.
    void moveTo(std::string path);

    /// Ids are valid as long as this stays the same, which is at least until the next flush().
    std::uint64_t generation() const { return m_generation; }
    StringId intern(std::string_view text);
    SignatureId intern(const Signature& signature);
    TrackId intern(const Track& track);
    StackId intern(std::span<const StackFrame> frames);
    ArgumentsId intern(std::span<const Argument> arguments);
    /// For the launcher, which writes of other processes.
    TrackId intern(Track track, const Process& subject);
    void addSubject(const Process& subject) { put(JournalEntry::Subject, encodeFields(subject)); }

    void add(const Event& event) { put(JournalEntry::Event, event); }
    void addProvisional(const Event& event) { put(JournalEntry::ProvisionalEvent, event); }
    void add(const ProcessState& state) { put(JournalEntry::ProcessState, encodeFields(state)); }
    void add(const RangePart& part) { put(JournalEntry::RangePart, encodeFields(part)); }
    void add(const Run& run) { describe(JournalEntry::Run, encodeFields(run)); }
    void add(const Process& process) { describe(JournalEntry::Process, encodeFields(process)); }
    void add(const CuptiLibrary& library) { describe(JournalEntry::Cupti, encodeFields(library)); }
    void add(const Device& device) { describe(JournalEntry::Device, encodeFields(device)); }
    void add(const CardLinks& card) { describe(JournalEntry::CardLinks, encodeFields(card)); }
    void add(const Stream& stream)
    {
        describe(JournalEntry::Stream, encodeFields(stream), stream.kind != StreamKind::LegacyDefault);
    }
    void add(const Label& label) { describe(JournalEntry::Label, encodeFields(label), true); }
    void add(const Loss& loss) { put(JournalEntry::Loss, encodeFields(loss)); }
    void warn(std::string_view message) { put(JournalEntry::Warning, message); }
    void end();

    std::size_t unflushedBytes() const { return m_chunk.size(); }
    void flush();

private:
    struct Description {
        JournalEntry type;
        std::string body;
        bool isTransient; ///< It may make way for later ones of its type.

        bool operator==(const Description&) const = default;
    };

    /// Puts an entry that each later piece repeats.
    void describe(JournalEntry type, std::string body, bool isTransient = false);
    void beginPiece();
    bool isPieceDue(Time since) const;
    void resume();
    std::string pathOfPiece(std::uint64_t piece) const;
    bool append();
    void beginFile(std::string path);
    void forgetIds();
    void putStringsFrom(std::size_t first);
    void put(JournalEntry type, std::string_view body);
    void put(JournalEntry type, const Event& event);

    /// Opened for each chunk: the target may close or reuse descriptors that it does not know of, and NFS shows other
    /// hosts what was written only once the file is closed.
    std::string m_path;
    std::string m_firstPath;
    Time m_keep = 0;
    Time m_pieceBeganAt = 0;
    std::uint64_t m_pieces = 0;
    std::uint64_t m_unwrittenEvents = 0;
    Time m_resumedAt = 0;
    std::string m_failure; ///< Why entries are being dropped; empty if they are not.
    std::deque<Description> m_descriptions;
    Dictionary m_dictionary;
    std::string m_chunk;
    std::string m_body;
    Time m_previousStart = 0;
    std::uint64_t m_generation = 1;
};

} // namespace warpline
