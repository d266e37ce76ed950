#include "capture/collector/ThisProcess.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

namespace warpline {
namespace {

bool wasForked = false; // Set only in a child, while that has one thread.

std::string firstLineOf(const std::string& path)
{
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    return line;
}

} // namespace

std::uint32_t threadId()
{
    return static_cast<std::uint32_t>(::syscall(SYS_gettid));
}

std::string threadName(std::uint32_t thread)
{
    const std::string name = firstLineOf("/proc/self/task/" + std::to_string(thread) + "/comm");
    return name == firstLineOf("/proc/self/comm") ? "" : name;
}

void watchForForks()
{
    ::pthread_atfork(nullptr, nullptr, [] { wasForked = true; });
}

[[gnu::hot]] bool isForkedChild()
{
    return wasForked;
}

} // namespace warpline
