#pragma once

#include "core/model/Arguments.h"
#include "core/model/CallStack.h"
#include "core/model/Track.h"

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpline {

/// Numbers distinct strings, signatures, tracks, stacks and lists of arguments in order of first appearance. String 0,
/// stack 0 and list 0 are the empty ones.
class Dictionary {
public:
    Dictionary();
    Dictionary(const Dictionary&) = delete;
    Dictionary& operator=(const Dictionary&) = delete;
    ~Dictionary() = default;

    StringId intern(std::string_view text);
    SignatureId intern(const Signature& signature);
    TrackId intern(const Track& track);
    StackId intern(std::span<const StackFrame> frames);
    std::uint32_t intern(const FrameEntry& frame) { return m_frames.intern(frame); }
    StackId intern(const StackEntry& stack) { return m_stacks.intern(stack); }
    ArgumentsId intern(std::span<const Argument> arguments);
    ArgumentsId intern(const ArgumentList& list) { return m_argumentLists.intern(list); }

    const std::deque<std::string>& strings() const { return m_strings; }
    const std::deque<Signature>& signatures() const { return m_signatures; }
    const std::vector<Track>& tracks() const { return m_tracks.entries; }
    const std::vector<FrameEntry>& frames() const { return m_frames.entries; }
    const std::vector<StackEntry>& stacks() const { return m_stacks.entries; }
    const std::vector<ArgumentList>& argumentLists() const { return m_argumentLists.entries; }

    /// Moves the stacks that signatures have as text into the tables. The signatures keep their ids.
    void tabulateStacks();

    /// Gives a string other text, under the same id.
    void replace(StringId id, std::string text);
    /// Forgets everything; numbering starts again.
    void clear();

private:
    struct BytesHash {
        std::size_t operator()(std::string_view bytes) const;
    };

    struct TrackHash {
        std::size_t operator()(const Track& track) const;
    };

    template <typename Entry, typename Ids = std::map<Entry, std::uint32_t>>
    struct Numbered {
        std::vector<Entry> entries;
        Ids ids;

        std::uint32_t intern(const Entry& entry)
        {
            const auto [known, isNew] = ids.try_emplace(entry, static_cast<std::uint32_t>(entries.size()));
            if (isNew)
                entries.push_back(entry);
            return known->second;
        }
    };

    // The keys point into the deques, whose elements never move.
    std::deque<std::string> m_strings;
    std::unordered_map<std::string_view, StringId, BytesHash> m_stringIds;
    std::deque<Signature> m_signatures;
    std::unordered_map<std::string_view, SignatureId, BytesHash> m_signatureIds;
    Numbered<Track, std::unordered_map<Track, TrackId, TrackHash>> m_tracks;
    Numbered<FrameEntry> m_frames;
    Numbered<StackEntry> m_stacks;
    Numbered<ArgumentList> m_argumentLists;
    std::unordered_map<StringId, StackId> m_stacksOfTexts;
    std::size_t m_tabulated = 0; ///< So many signatures have no stack as text.
};

} // namespace warpline
