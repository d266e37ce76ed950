#include "core/export/Escaping.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warpline {
namespace {

struct Character {
    char32_t code = 0;
    std::string_view bytes;
};

bool isContinuation(char byte)
{
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// Removes one character from the front of `text`, or one byte if that starts no valid character.
Character takeCharacter(std::string_view& text)
{
    const auto lead = static_cast<unsigned char>(text.front());
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    Character character{lead, text.substr(0, 1)};
    if (size > 0) {
        constexpr std::array<char32_t, 5> lowestOfSize{0, 0, 0x80, 0x800, 0x10000};
        bool valid = size >= 2 && size <= 4 && size <= text.size();
        char32_t code = lead & (0x7FU >> size);
        for (std::size_t index = 1; valid && index < size; ++index) {
            valid = isContinuation(text[index]);
            code = (code << 6) | (static_cast<unsigned char>(text[index]) & 0x3FU);
        }
        if (!valid || code < lowestOfSize[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            text.remove_prefix(1);
            return {0xFFFD, "\uFFFD"};
        }
        character = {code, text.substr(0, size)};
    }
    text.remove_prefix(character.bytes.size());
    return character;
}

bool isControl(char32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

} // namespace

std::string jsonString(std::string_view text)
{
    std::string out = "\"";
    while (!text.empty()) {
        const Character character = takeCharacter(text);
        if (character.code == '"' || character.code == '\\')
            out += '\\';
        if (isControl(character.code))
            out += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
        else
            out += character.bytes;
    }
    return out + '"';
}

std::string csvField(std::string_view text)
{
    std::string field = printable(text);
    const std::size_t first = field.find_first_not_of(' ');
    if (first != std::string::npos && std::string_view("=+-@").find(field[first]) != std::string_view::npos)
        field.insert(0, 1, '\'');
    if (field.find_first_of(",;\"") == std::string::npos)
        return field;
    std::string quoted = "\"";
    for (const char byte : field)
        quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + '"';
}

std::string printable(std::string_view text)
{
    std::string out;
    while (!text.empty()) {
        const Character character = takeCharacter(text);
        if (isControl(character.code))
            out += fmt::format("\\x{:02x}", static_cast<unsigned>(character.code));
        else
            out += character.bytes;
    }
    return out;
}

std::size_t displayWidth(std::string_view text)
{
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

std::string elide(std::string_view text, std::size_t width)
{
    if (displayWidth(text) <= width)
        return std::string(text);
    std::string out;
    for (std::size_t kept = 1; kept < width; ++kept)
        out += takeCharacter(text).bytes;
    return out + "…";
}

} // namespace warpline
