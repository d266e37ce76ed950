#include "app/gui/Keeper.h"

#include "core/model/CommandLine.h"
#include "core/model/Installation.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>

namespace warpline {

// The keeper's standard input is the lifeline, and its standard output the terminal.

Keeper::Keeper(const Descriptor& terminal, const std::string& log)
{
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        return; // The run can do without.
    const Descriptor watched(ends[0]);
    m_lifeline = Descriptor(ends[1]);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, watched.get(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, terminal.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::vector<std::string> command{pathOf(Part::Window), option, log};
    if (::posix_spawn(&m_pid, command.front().c_str(), &actions, nullptr, pointersTo(command).data(), environ) != 0)
        m_pid = 0;
    ::posix_spawn_file_actions_destroy(&actions);
}

Keeper::~Keeper()
{
    if (m_pid > 0 && ::kill(m_pid, SIGKILL) == 0)
        ::waitpid(m_pid, nullptr, 0);
}

int Keeper::run(const std::string& log)
{
    std::signal(SIGHUP, SIG_IGN);
    std::array<char, 4096> bytes{};
    while (::read(STDIN_FILENO, bytes.data(), 1) < 0 && errno == EINTR) {
    }
    std::ofstream file(log, std::ios::app | std::ios::binary);
    // Nobody can type any more, so a program that reads is told that its input has ended.
    if (::write(STDOUT_FILENO, "\4", 1) < 0 && errno != EAGAIN)
        return 1;
    for (pollfd terminal{STDOUT_FILENO, POLLIN};; ::poll(&terminal, 1, -1)) {
        const ssize_t size = ::read(STDOUT_FILENO, bytes.data(), bytes.size());
        if (size > 0)
            file.write(bytes.data(), std::remove(bytes.begin(), bytes.begin() + size, '\r') - bytes.begin()).flush();
        else if (size == 0 || (errno != EAGAIN && errno != EINTR))
            return 0;
    }
}

} // namespace warpline
