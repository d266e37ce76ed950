#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace warpline {

class Trace;

/// One line on standard error, marked as ours since it may stand among the target's.
void say(std::string_view message);

/// Nothing if standard output is not a terminal.
std::optional<std::size_t> terminalWidth();

/// For OutputOptions::shorten: the names that the window gives to kernels. It refers to the trace.
std::function<std::string(const std::string&)> shortenerFor(const Trace& trace);

/// Flushes standard output, and throws if any of it could not be written.
void finishOutput();

} // namespace warpline
