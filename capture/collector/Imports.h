#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace warpline {

struct Replacement {
    std::string_view name;
    void (*function)();
};

enum class Importers : bool {
    Program, ///< With the Python interpreter, if that is a library.
    All,     ///< That are loaded now, but for this library.
};

/// Makes the importers call these in place of the functions of those names. Whatever cannot be changed safely is left
/// alone.
void replaceImports(Importers importers, std::span<const Replacement> replacements) noexcept;

/// Whether `address` lies in that program or library.
bool holds(const dl_phdr_info& object, std::uintptr_t address) noexcept;

} // namespace warpline
