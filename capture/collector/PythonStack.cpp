#include "capture/collector/PythonStack.h"

#include "core/model/CallStack.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace warpline {
namespace {

constexpr int mostPythonFrames = 24;
constexpr int absent = -1;
// The same in every version.
constexpr int typeOfObject = 8;
constexpr int lengthOfString = 16;
constexpr int stateOfString = 32;
/// From this value of its owner on, a frame only marks where C called Python.
constexpr char firstOwnerInC = 3;

template <typename Value = const char*>
Value fieldAt(const char* object, std::ptrdiff_t offset)
{
    Value value{};
    std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
    return value;
}

void appendUtf8(std::string& text, std::uint32_t letter)
{
    constexpr std::array<std::uint32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
    constexpr std::array<std::uint32_t, 3> limits{0x80, 0x800, 0x10000};
    auto following = static_cast<std::size_t>(std::ranges::upper_bound(limits, letter) - limits.begin());
    text += static_cast<char>(leads.at(following) | (letter >> (6 * following)));
    while (following-- > 0)
        text += static_cast<char>(0x80 | ((letter >> (6 * following)) & 0x3F));
}

template <typename Symbol>
bool findSymbol(Symbol& symbol, const char* name)
{
    symbol = reinterpret_cast<Symbol>(::dlsym(RTLD_DEFAULT, name));
    return symbol != nullptr;
}

} // namespace

/// Offsets in bytes, from the headers of each version's 64-bit release build.
struct PythonStack::Layout {
    std::string_view version;
    int frameOfThread;
    int frameOfCFrame; ///< Where the thread points to a structure between it and its frame.
    int previousOfFrame;
    int codeOfFrame;
    int positionOfFrame; ///< A pointer into the code's instructions, or before 3.11 a number.
    int ownerOfFrame;
    int bytesPerPosition;
    int instructionsOfCode;
    int fileOfCode; ///< Its name follows.
    int lettersOfAscii;
    int lettersOfOther;
};

const PythonStack::Layout* PythonStack::layoutOf(std::string_view version)
{
    static constexpr std::array<Layout, 7> layouts{{
        {"3.8.", 24, absent, 24, 32, 104, absent, 1, absent, 104, 48, 72},
        {"3.9.", 24, absent, 24, 32, 104, absent, 1, absent, 104, 48, 72},
        {"3.10.", 24, absent, 24, 32, 96, absent, 2, absent, 104, 48, 72},
        {"3.11.", 56, 8, 48, 32, 56, 69, absent, 184, 112, 48, 72},
        {"3.12.", 56, 0, 8, 0, 56, 70, absent, 192, 112, 40, 56},
        {"3.13.", 72, absent, 8, 0, 56, 70, absent, 200, 112, 40, 56},
        {"3.14.", 72, absent, 8, 0, 56, 74, absent, 208, 112, 40, 56},
    }};
    const auto* layout =
        std::ranges::find_if(layouts, [&](const Layout& each) { return version.starts_with(each.version); });
    return layout == layouts.end() ? nullptr : layout;
}

PythonStack::PythonStack()
{
    // Debug builds and those without the lock lay their objects out in other ways.
    const bool isOdd = ::dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") || ::dlsym(RTLD_DEFAULT, "_Py_DecRefShared");
    const char* (*version)() = nullptr;
    if (!isOdd && findSymbol(version, "Py_GetVersion") && findSymbol(m_isInitialized, "Py_IsInitialized") &&
        findSymbol(m_threadState, "PyGILState_GetThisThreadState") && findSymbol(m_lineAt, "PyCode_Addr2Line") &&
        findSymbol(m_codeType, "PyCode_Type") && findSymbol(m_stringType, "PyUnicode_Type"))
        m_layout = layoutOf(version());
}

std::string PythonStack::take() const
{
    const char* frame = m_layout && m_isInitialized() != 0 ? m_threadState() : nullptr;
    frame = frame ? fieldAt(frame, m_layout->frameOfThread) : nullptr;
    if (frame && m_layout->frameOfCFrame != absent)
        frame = fieldAt(frame, m_layout->frameOfCFrame);

    std::string stack;
    for (int depth = 0; frame && depth < mostPythonFrames; ++depth, frame = fieldAt(frame, m_layout->previousOfFrame)) {
        if (m_layout->ownerOfFrame != absent && fieldAt<char>(frame, m_layout->ownerOfFrame) >= firstOwnerInC)
            continue;
        const char* code = fieldAt(frame, m_layout->codeOfFrame);
        code -= reinterpret_cast<std::uintptr_t>(code) % 4; // From 3.14 on, the lowest bits are tags.
        if (!code || fieldAt(code, typeOfObject) != m_codeType)
            break;
        const std::ptrdiff_t offset =
            m_layout->instructionsOfCode == absent
                ? std::ptrdiff_t{fieldAt<int>(frame, m_layout->positionOfFrame)} * m_layout->bytesPerPosition
                : fieldAt(frame, m_layout->positionOfFrame) - (code + m_layout->instructionsOfCode);
        appendFrame(stack, {.function = textOf(fieldAt(code, m_layout->fileOfCode + std::ptrdiff_t{sizeof code})),
                            .file = textOf(fieldAt(code, m_layout->fileOfCode)),
                            .line = static_cast<std::uint32_t>(std::max(m_lineAt(code, static_cast<int>(offset)), 0)),
                            .library = std::string(StackFrame::python)});
    }
    return stack;
}

std::string PythonStack::textOf(const char* string) const
{
    constexpr std::uint32_t isCompact = 1U << 5;
    constexpr std::uint32_t isAscii = 1U << 6;
    if (!string || fieldAt(string, typeOfObject) != m_stringType)
        return {};
    const auto state = fieldAt<std::uint32_t>(string, stateOfString);
    const std::size_t length = (state & isCompact) != 0 ? fieldAt<std::size_t>(string, lengthOfString) : 0;
    if ((state & isAscii) != 0)
        return {string + m_layout->lettersOfAscii, length};
    const std::size_t width = std::min((state >> 2) & 7U, 4U);
    std::string text;
    for (std::size_t index = 0; index < length; ++index) {
        std::uint32_t letter = 0;
        std::memcpy(&letter, string + m_layout->lettersOfOther + (index * width), width);
        // So Python holds the bytes of a path that is not UTF-8.
        if (letter >= 0xDC80 && letter <= 0xDCFF)
            text += static_cast<char>(letter);
        else
            appendUtf8(text, letter);
    }
    return text;
}

} // namespace warpline
