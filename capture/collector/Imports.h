#pragma once

#include <span>
#include <string_view>

namespace warpline {

struct Replacement {
    std::string_view name;
    void (*function)();
};

/// Makes the program, and the Python interpreter if that is a library, call these in place of the functions of those
/// names that they import. Other libraries are left alone, and so is whatever cannot be changed safely.
void replaceImports(std::span<const Replacement> replacements) noexcept;
/// The same in all that is loaded now, but for this library.
void replaceImportsEverywhere(std::span<const Replacement> replacements) noexcept;

} // namespace warpline
