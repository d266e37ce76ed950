#include "capture/stacks/PythonLayout.h"

#include <charconv>

namespace warpline {

const PythonLayout* Python::layoutOf(int minor, bool isFreeThreaded)
{
    constexpr int none = PythonLayout::absent;
    static constexpr std::array<PythonLayout, 11> layouts{{
        {8, false, {32, 8, 544, 1152}, {176, 24, none}, {24, 32, 104, none}, {104, 40, 120, none}},
        {9, false, {32, 8, 816, 352}, {176, 24, none}, {24, 32, 104, none}, {104, 40, 120, none}},
        {10, false, {32, 8, 816, 352}, {176, 24, none}, {24, 32, 96, none}, {104, 40, 120, none}},
        {11, false, {40, 16, 848, 360}, {152, 56, 8}, {48, 32, 56, 69}, {112, 72, 136, 184}},
        {12, false, {40, 72, 312, 1040}, {136, 56, 0}, {8, 0, 56, 70}, {112, 68, 136, 192}},
        {13, false, {632, 7344, 7600, 7752}, {152, 72, none}, {8, 0, 56, 70}, {112, 68, 136, 200}},
        {14, false, {808, 7344, 7600, 7784}, {152, 72, none}, {8, 0, 56, 74}, {112, 68, 136, 208}},
        {15, false, {936, 7336, 7512, 7736}, {176, 72, none}, {8, 0, 56, 74}, {112, 68, 136, 208}},
        {13, true, {632, 7344, 7600, none}, {152, 72, none}, {8, 0, 56, 70}, {128, 84, 152, 216}},
        {14, true, {808, 7344, 7600, none}, {152, 72, none}, {8, 0, 56, 78, 72}, {128, 84, 152, 232, 224}},
        {15, true, {936, 7336, 7512, none}, {176, 72, none}, {8, 0, 56, 78, 72}, {128, 84, 152, 232, 224}},
    }};
    const auto* layout = std::ranges::find_if(layouts, [&](const PythonLayout& each) {
        return each.minor == minor && each.isFreeThreaded == isFreeThreaded;
    });
    return layout == layouts.end() ? nullptr : layout;
}

int Python::minorVersionIn(std::string_view text)
{
    int minor = 0;
    if (const std::size_t major = text.find("3."); major != std::string_view::npos)
        std::from_chars(text.begin() + major + 2, text.end(), minor);
    return minor;
}

} // namespace warpline
