#pragma once

#include <optional>
#include <string_view>

namespace warpline {

/// One line on standard error, marked as ours since it may stand among the target's.
void say(std::string_view message);

/// Nothing if standard output is not a terminal.
std::optional<std::size_t> terminalWidth();

/// Flushes standard output, and throws if any of it could not be written.
void finishOutput();

} // namespace warpline
