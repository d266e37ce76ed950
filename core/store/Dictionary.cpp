#include "core/store/Dictionary.h"

#include <xxhash.h>

#include <type_traits>

namespace warpline {
namespace {

std::string_view bytesOf(const Signature& signature)
{
    static_assert(std::has_unique_object_representations_v<Signature>, "equal signatures must have equal bytes");
    return {reinterpret_cast<const char*>(&signature), sizeof signature};
}

} // namespace

std::size_t Dictionary::BytesHash::operator()(std::string_view bytes) const
{
    return XXH3_64bits(bytes.data(), bytes.size());
}

Dictionary::Dictionary()
{
    clear();
}

StringId Dictionary::intern(std::string_view text)
{
    if (const auto known = m_stringIds.find(text); known != m_stringIds.end())
        return known->second;
    const auto id = static_cast<StringId>(m_strings.size());
    m_stringIds.emplace(m_strings.emplace_back(text), id);
    return id;
}

void Dictionary::replace(StringId id, std::string text)
{
    m_stringIds.erase(m_strings.at(id));
    m_strings[id] = std::move(text);
}

SignatureId Dictionary::intern(const Signature& signature)
{
    if (const auto known = m_signatureIds.find(bytesOf(signature)); known != m_signatureIds.end())
        return known->second;
    const auto id = static_cast<SignatureId>(m_signatures.size());
    m_signatureIds.emplace(bytesOf(m_signatures.emplace_back(signature)), id);
    return id;
}

TrackId Dictionary::intern(const Track& track)
{
    const auto [entry, isNew] = m_trackIds.try_emplace(track, static_cast<TrackId>(m_tracks.size()));
    if (isNew)
        m_tracks.push_back(track);
    return entry->second;
}

void Dictionary::clear()
{
    m_stringIds.clear();
    m_strings.clear();
    m_signatureIds.clear();
    m_signatures.clear();
    m_trackIds.clear();
    m_tracks.clear();
    intern(std::string_view());
}

} // namespace warpline
