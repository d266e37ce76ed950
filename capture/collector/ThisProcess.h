#pragma once

#include <cstdint>
#include <string>

namespace warpline {

std::uint32_t threadId();
/// The name that the system has for a thread; empty if it has none of its own.
std::string threadName(std::uint32_t thread);

/// From now on, isForkedChild() tells.
void watchForForks();
/// In a forked child, our threads and CUPTI's are gone and their locks may be held for ever. It costs no system call,
/// and does not know a child of vfork().
bool isForkedChild();

} // namespace warpline
