#include "capture/launcher/GroupWitness.h"

#include "capture/launcher/ProcessTree.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

namespace warpline {

void GroupWitness::start()
{
    std::array<int, 2> ends{};
    m_pid = 0;
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        return;
    const Descriptor input(ends[0]);
    m_lifeline = Descriptor(ends[1]);
    m_pid = ::fork();
    if (m_pid != 0)
        return;
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::dup2(input.get(), STDIN_FILENO);
    // It must not keep the readers of our own output waiting.
    if (const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC); nowhere >= 0) {
        ::dup2(nowhere, STDOUT_FILENO);
        ::dup2(nowhere, STDERR_FILENO);
    }
    ::execl("/bin/cat", "cat", nullptr);
    ::_exit(1);
}

bool GroupWitness::alsoGot(int signal)
{
    const std::uint64_t bit = std::uint64_t{1} << (signal - 1);
    if ((m_unreported & bit) == 0) {
        // A scheduler signals the processes of a job one by one.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        if (const std::uint64_t pending = statusMask(std::to_string(m_pid), "ShdPnd:"); pending != 0) {
            m_unreported |= pending;
            start(); // Nothing else clears a pending signal.
        }
    }
    return (std::exchange(m_unreported, m_unreported & ~bit) & bit) != 0;
}

} // namespace warpline
