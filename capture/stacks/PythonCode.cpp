#include "capture/stacks/PythonCode.h"

#include <utf8.h>

namespace warpline {
namespace {

std::string bytesAt(Memory& memory, Address from, std::uint64_t size, std::uint64_t most)
{
    std::string bytes(size <= most ? size : 0, '\0');
    return memory.read(from, bytes.data(), bytes.size()) ? bytes : "";
}

std::string pythonText(Memory& memory, const Python& python, Address string)
{
    constexpr std::uint32_t isCompact = 1U << 3;
    constexpr std::uint32_t isAscii = 1U << 4;
    constexpr std::uint64_t longestName = 16'384;
    const PythonLayout& layout = *python.layout;
    if (string == 0 || memory.at(string, layout.typeOfObject()) != python.stringType)
        return {};
    // The bytes of a letter, and then those two flags.
    const std::uint32_t state = memory.at<std::uint32_t>(string, layout.typeOfObject() + 24) >>
                                (layout.isFreeThreaded && layout.minor >= 14 ? 8 : 2);
    const std::uint64_t length = (state & isCompact) != 0 ? memory.at(string, layout.lengthOfObject()) : 0;
    const bool hasWideCopy = layout.minor < 12;
    const Address letters = string + static_cast<Address>(layout.typeOfObject()) + (hasWideCopy ? 40 : 32);
    if ((state & isAscii) != 0)
        return bytesAt(memory, letters, length, longestName);
    const std::size_t width = std::clamp(state & 7U, 1U, 4U);
    const std::string wide = bytesAt(memory, letters + (hasWideCopy ? 24 : 16), length * width, longestName);
    std::string text;
    for (std::size_t at = 0; at + width <= wide.size(); at += width) {
        std::uint32_t letter = 0;
        std::memcpy(&letter, &wide[at], width);
        // So Python holds the bytes of a path that is not UTF-8.
        if (letter >= 0xDC80 && letter <= 0xDCFF)
            text += static_cast<char>(letter);
        else
            utf8::unchecked::append(letter, std::back_inserter(text));
    }
    return text;
}

/// Before 3.11 the table is pairs of bytes: a step through the code, and a signed step through the lines.
std::int64_t linesInPairs(std::string_view table, std::int64_t offset, bool isLineFirst)
{
    constexpr int noLine = -128;
    std::int64_t lines = 0;
    for (; table.size() >= 2; table.remove_prefix(2)) {
        const int step = static_cast<signed char>(table[1]); // NOLINT(bugprone-signed-char-misuse)
        offset -= static_cast<unsigned char>(table[0]);
        if (offset < 0 && !isLineFirst)
            break;
        lines += isLineFirst && step == noLine ? 0 : step;
        if (offset < 0)
            break;
    }
    return lines;
}

/// From 3.11 on, an entry begins with a byte that has its highest bit set, a form and a number of instructions.
std::int64_t linesInEntries(std::string_view table, std::int64_t offset)
{
    std::int64_t lines = 0;
    for (std::size_t at = 0; at < table.size() && offset >= 0; ++at) {
        const auto first = static_cast<unsigned char>(table[at]);
        if (first < 0x80)
            continue;
        const int form = (first >> 3) & 15;
        offset -= std::int64_t{2} * ((first & 7) + 1);
        if (form >= 10 && form <= 12)
            lines += form - 10;
        if (form != 13 && form != 14)
            continue;
        // Six bits a byte, with the sign in the lowest.
        std::int64_t number = 0;
        for (int shift = 0, more = 1; more != 0 && shift < 36 && at + 1 < table.size(); shift += 6) {
            const auto byte = static_cast<unsigned char>(table[++at]);
            number |= std::int64_t{byte & 63} << shift;
            more = byte & 64;
        }
        lines += number % 2 == 0 ? number / 2 : -(number / 2);
    }
    return lines;
}

/// Of the instruction that a frame is at, in bytes.
std::int64_t offsetOf(Memory& memory, const PythonLayout& layout, const Python::Frame& frame)
{
    if (layout.code.instructions == PythonLayout::absent)
        return std::int64_t{static_cast<std::int32_t>(frame.position)} * (layout.minor == 10 ? 2 : 1);
    // The first copy is the code's own. The list of them begins with its size.
    const Address first =
        frame.copy == 0
            ? frame.code + static_cast<Address>(layout.code.instructions)
            : memory.at(memory.at(frame.code, layout.code.copies) + 8 * (static_cast<Address>(frame.copy) + 1));
    return static_cast<std::int32_t>(frame.position - first);
}

} // namespace

PythonPlace placeOfPythonFrame(Memory& memory, const Python& python, const Python::Frame& frame)
{
    const PythonLayout& layout = *python.layout;
    return {memory.at(frame.code, layout.code.file), memory.at(frame.code, layout.code.file + 8),
            memory.at(frame.code, layout.code.lineTable), memory.at<std::uint32_t>(frame.code, layout.code.firstLine),
            static_cast<Address>(offsetOf(memory, layout, frame))};
}

std::optional<StackFrame> describePythonFrame(Memory& memory, const Python& python, const Python::Frame& frame)
{
    constexpr std::uint64_t longestTable = 1U << 20;
    const PythonLayout& layout = *python.layout;
    if (frame.code == 0 || memory.at(frame.code, layout.typeOfObject()) != python.codeType)
        return std::nullopt;
    const auto [file, name, table, firstLine, position] = placeOfPythonFrame(memory, python, frame);
    const std::string entries = bytesAt(memory, table + static_cast<Address>(layout.lengthOfObject()) + 16,
                                        memory.at(table, layout.lengthOfObject()), longestTable);
    const auto offset = static_cast<std::int64_t>(position);
    const std::int64_t lines = offset < 0           ? 0
                               : layout.minor >= 11 ? linesInEntries(entries, offset)
                                                    : linesInPairs(entries, offset, layout.minor == 10);
    return StackFrame{
        .function = pythonText(memory, python, name),
        .file = pythonText(memory, python, file),
        .line = static_cast<std::uint32_t>(std::max<std::int64_t>(static_cast<std::int64_t>(firstLine) + lines, 0)),
        .library = std::string(StackFrame::python)};
}

} // namespace warpline
