// Does at once all that a sampler could disturb, for a moment, and prints what went wrong. Its output never varies.

#include "tests/standin/StandIn.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<int> handled = 0;

void spin(Clock::duration time)
{
    for (const auto until = Clock::now() + time; Clock::now() < until;) {
    }
}

bool allocates()
{
    std::map<int, std::string> strings;
    for (int size = 1; size < 300'000; size += size / 2 + 1)
        strings[size].assign(static_cast<std::size_t>(size), 'x');
    return strings.rbegin()->second.back() == 'x';
}

bool loadsALibrary()
{
    void* library = ::dlopen("libz.so.1", RTLD_NOW);
    return library && ::dlsym(library, "crc32") && ::dlclose(library) == 0;
}

bool throws()
{
    try {
        throw std::runtime_error("thrown");
    } catch (const std::runtime_error& error) {
        return *error.what() == 't';
    }
}

bool forks()
{
    const int child = ::fork();
    if (child == 0) {
        spin(5ms);
        ::execl("/bin/true", "true", nullptr);
        ::_exit(1);
    }
    int status = 1;
    return ::waitpid(child, &status, 0) == child && status == 0;
}

/// None of these starts again after a handler has run.
bool blocks()
{
    static const int nothing = ::epoll_create1(EPOLL_CLOEXEC);
    const timespec moment{0, 20'000};
    epoll_event event{};
    sem_t never;
    ::sem_init(&never, 0, 0);
    timespec soon{};
    ::clock_gettime(CLOCK_REALTIME, &soon);
    spin(300us);
    return ::nanosleep(&moment, nullptr) == 0 && ::ppoll(nullptr, 0, &moment, nullptr) == 0 &&
           ::epoll_wait(nothing, &event, 1, 1) == 0 && ::sem_timedwait(&never, &soon) != 0 && errno == ETIMEDOUT;
}

/// These work in the kernel, and stop short when a signal is pending.
bool readsAndWritesWhole()
{
    static const int zeros = ::open("/dev/zero", O_RDONLY | O_CLOEXEC);
    static std::vector<char> bytes(1 << 20);
    static std::vector<char> drained(bytes.size());
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        return false;
    std::thread reader([&] {
        for (ssize_t left = std::ssize(bytes), got = 1; left > 0 && got > 0; left -= got)
            got = ::read(ends[0], drained.data(), drained.size());
    });
    const bool isWhole = ::read(zeros, bytes.data(), bytes.size()) == std::ssize(bytes) &&
                         ::write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes);
    ::close(ends[1]);
    reader.join();
    return ::close(ends[0]) == 0 && isWhole;
}

bool handlesASignal()
{
    const int before = handled;
    errno = EDOM;
    spin(100us);
    return errno == EDOM && ::pthread_kill(::pthread_self(), SIGUSR1) == 0 && handled == before + 1;
}

/// As a thread does that takes all of a program's signals.
bool getsNoStraySignal()
{
    sigset_t all;
    ::sigfillset(&all);
    ::sigdelset(&all, SIGCHLD);
    const timespec moment{0, 20'000};
    spin(500us);
    return ::sigtimedwait(&all, nullptr, &moment) < 0 && errno == EAGAIN;
}

/// As an event loop does that takes signals only while it waits.
bool waitsWithOpenMask()
{
    sigset_t all;
    sigset_t open;
    ::sigfillset(&all);
    const timespec moment{0, 20'000};
    ::pthread_sigmask(SIG_BLOCK, &all, &open);
    spin(500us);
    const bool hasTimedOut = ::ppoll(nullptr, 0, &moment, &open) == 0;
    return ::sigprocmask(SIG_SETMASK, &open, nullptr) == 0 && hasTimedOut;
}

void repeat(const char* name, bool (*check)(), Clock::time_point until)
{
    if (check == getsNoStraySignal) {
        sigset_t all;
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    }
    standInLaunch("_Z4stepv");
    while (Clock::now() < until) {
        if (!check())
            std::printf("failed: %s\n", name);
    }
}

} // namespace

int main()
{
    cuInit(0);
    std::signal(SIGUSR1, [](int) { ++handled; });
    {
        const auto until = Clock::now() + 250ms;
        std::vector<std::jthread> threads;
        for (const auto& [name, check] : std::map<const char*, bool (*)()>{{"malloc", allocates},
                                                                           {"dlopen", loadsALibrary},
                                                                           {"throw", throws},
                                                                           {"fork", forks},
                                                                           {"blocking calls", blocks},
                                                                           {"whole transfers", readsAndWritesWhole},
                                                                           {"a handler", handlesASignal},
                                                                           {"ppoll with a mask", waitsWithOpenMask},
                                                                           {"sigwait", getsNoStraySignal}})
            threads.emplace_back(repeat, name, check, until);
    }
    // Last, it takes the sampler's own signal.
    handled = 0;
    const bool wasUnhandled = std::signal(SIGURG, [](int) { ++handled; }) == SIG_DFL;
    spin(12ms);
    std::printf("SIGURG had %s handler, and came %d times\n", wasUnhandled ? "no" : "a", handled.load());
}
