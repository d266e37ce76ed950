#pragma once

#include "core/model/Track.h"

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpline {

/// Numbers distinct strings, signatures and tracks in order of first appearance. String 0 is the empty one.
class Dictionary {
public:
    Dictionary();
    Dictionary(const Dictionary&) = delete;
    Dictionary& operator=(const Dictionary&) = delete;
    ~Dictionary() = default;

    StringId intern(std::string_view text);
    SignatureId intern(const Signature& signature);
    TrackId intern(const Track& track);

    const std::deque<std::string>& strings() const { return m_strings; }
    const std::deque<Signature>& signatures() const { return m_signatures; }
    const std::vector<Track>& tracks() const { return m_tracks; }

    /// Gives a string other text, under the same id.
    void replace(StringId id, std::string text);
    /// Forgets everything; numbering starts again.
    void clear();

private:
    struct BytesHash {
        std::size_t operator()(std::string_view bytes) const;
    };

    // The keys point into the deques, whose elements never move.
    std::deque<std::string> m_strings;
    std::unordered_map<std::string_view, StringId, BytesHash> m_stringIds;
    std::deque<Signature> m_signatures;
    std::unordered_map<std::string_view, SignatureId, BytesHash> m_signatureIds;
    std::vector<Track> m_tracks;
    std::map<Track, TrackId> m_trackIds;
};

} // namespace warpline
