#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace warpline {

using Fragments = std::initializer_list<std::string_view>;

inline bool beginsWithAny(std::string_view text, Fragments parts)
{
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.starts_with(part); });
}

inline bool containsAny(std::string_view text, Fragments parts)
{
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

inline bool isAnyOf(std::string_view text, Fragments all)
{
    return std::ranges::find(all, text) != all.end();
}

inline std::string_view fileNameOf(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

} // namespace warpline
