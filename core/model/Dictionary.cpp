#include "core/model/Dictionary.h"

#include <xxhash.h>

#include <ranges>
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

std::size_t Dictionary::TrackHash::operator()(const Track& track) const
{
    const std::array<std::uint64_t, 8> words{static_cast<std::uint64_t>(track.kind),
                                             track.process,
                                             track.thread,
                                             track.device,
                                             track.context,
                                             track.stream,
                                             track.subtype,
                                             track.name};
    return XXH3_64bits(words.data(), sizeof words);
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
    return m_tracks.intern(track);
}

StackId Dictionary::intern(std::span<const StackFrame> frames)
{
    StackId stack = 0;
    for (const StackFrame& frame : std::views::reverse(frames)) {
        const FrameEntry entry{intern(frame.function), intern(frame.file), frame.line, intern(frame.library),
                               frame.address};
        stack = m_stacks.intern({m_frames.intern(entry), stack});
    }
    return stack;
}

ArgumentsId Dictionary::intern(std::span<const Argument> arguments)
{
    ArgumentList list;
    for (const Argument& argument : arguments) {
        ArgumentEntry& entry = list.entries.emplace_back(ArgumentEntry{intern(argument.key)});
        if (const auto* integer = std::get_if<std::int64_t>(&argument.value))
            entry.integer = *integer;
        else if (const auto* text = std::get_if<std::string>(&argument.value))
            entry = {entry.key, ArgumentEntry::Type::Text, 0, intern(*text)};
        else
            entry = {entry.key, ArgumentEntry::Type::NestedList, 0, intern(std::get<NestedList>(argument.value).json)};
    }
    return m_argumentLists.intern(list);
}

void Dictionary::tabulateStacks()
{
    for (; m_tabulated < m_signatures.size(); ++m_tabulated) {
        Signature& signature = m_signatures[m_tabulated];
        if (signature.stack.text == 0)
            continue;
        const auto [stack, isNew] = m_stacksOfTexts.try_emplace(signature.stack.text);
        if (isNew) {
            stack->second = intern(framesOf(m_strings.at(stack->first)));
            replace(stack->first, {});
        }
        m_signatureIds.erase(bytesOf(signature));
        signature.stack = {stack->second};
    }
}

void Dictionary::clear()
{
    m_stringIds.clear();
    m_strings.clear();
    m_signatureIds.clear();
    m_signatures.clear();
    m_tracks = {};
    m_frames = {};
    m_stacks = {.entries = {{}}};
    m_argumentLists = {};
    m_stacksOfTexts.clear();
    m_tabulated = 0;
    m_argumentLists.intern({});
    intern(std::string_view());
}

} // namespace warpline
