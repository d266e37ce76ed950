#include "app/cli/Terminal.h"

#include "core/export/Escaping.h"
#include "core/model/Error.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>

namespace warpline {

void say(std::string_view message)
{
    std::cerr << "warpline: " + printable(message) + "\n";
}

std::optional<std::size_t> terminalWidth()
{
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return std::nullopt;
    return size.ws_col;
}

void finishOutput()
{
    if (!std::cout.flush())
        throw Error("cannot write to standard output: " + systemMessage(errno));
}

} // namespace warpline
