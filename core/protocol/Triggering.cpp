#include "core/protocol/Triggering.h"

#include "core/base/Error.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>

namespace warpline {
namespace {

/// Containers can share their sockets and yet have the same pids.
sockaddr_un addressOfRecorder(int pid)
{
    struct stat pids{};
    ::stat("/proc/self/ns/pid", &pids);
    sockaddr_un address{.sun_family = AF_UNIX};
    ("warpline-" + std::to_string(pids.st_ino) + "-" + std::to_string(pid))
        .copy(&address.sun_path[1], sizeof address.sun_path - 1);
    return address;
}

bool isOursAtOtherEnd(const Descriptor& socket)
{
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

} // namespace

std::optional<TriggerCall> TriggerCall::send(int pid, Time duration)
{
    Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    const sockaddr_un address = addressOfRecorder(pid);
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return std::nullopt;
    if (!isOursAtOtherEnd(socket))
        throw Error("process " + std::to_string(pid) + " is another user's, and only a job's owner can trigger it");
    TriggerCall call(std::move(socket));
    call.write(std::to_string(duration));
    return call;
}

std::string TriggerCall::await(const std::function<void(const std::string& note)>& hear) const
{
    std::string reply = read();
    for (; reply.starts_with('.'); reply = read())
        hear(reply.substr(1));
    if (!reply.starts_with('+'))
        throw Error(reply.empty() ? "the recorder ended before it had saved a trace" : reply.substr(1));
    return reply.substr(1);
}

void TriggerCall::write(std::string_view message) const
{
    ::send(m_socket.get(), message.data(), message.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::string TriggerCall::read() const
{
    std::string message(std::size_t{2} * PATH_MAX, '\0');
    ssize_t size = ::recv(m_socket.get(), message.data(), message.size(), 0);
    // The other side has closed without reading an interruption. That is told ahead of its answer.
    if (size < 0 && errno == ECONNRESET)
        size = ::recv(m_socket.get(), message.data(), message.size(), 0);
    message.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return message;
}

TriggerListener::TriggerListener() : m_socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
{
    const sockaddr_un address = addressOfRecorder(::getpid());
    if (::bind(m_socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(m_socket.get(), SOMAXCONN) != 0)
        throw Error("cannot listen for triggers: " + systemMessage(errno));
}

std::optional<TriggerCall> TriggerListener::poll() const
{
    constexpr int patienceMilliseconds = 1000;
    TriggerCall call(Descriptor(::accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)));
    pollfd waiting{call.m_socket.get(), POLLIN, 0};
    if (!call.m_socket || !isOursAtOtherEnd(call.m_socket) || ::poll(&waiting, 1, patienceMilliseconds) != 1)
        return std::nullopt;
    const std::string request = call.read();
    if (std::from_chars(request.data(), request.data() + request.size(), call.m_duration).ec != std::errc() ||
        call.m_duration < 0 || call.m_duration > timeLimit / 4)
        return std::nullopt;
    return call;
}

} // namespace warpline
