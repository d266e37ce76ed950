#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpline {

/// The calling thread's return addresses, the innermost first. About 5 µs.
std::vector<std::uintptr_t> takeNativeStack();

/// As a stored call stack with each frame's library and address, for the launcher to resolve. Any thread may call it.
std::string describeNativeStack(const std::vector<std::uintptr_t>& addresses);

} // namespace warpline
