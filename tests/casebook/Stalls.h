#pragma once

// Ways in which a C++ program's CPU keeps its GPU waiting, for about 15 ms each. They need no CUDA, so the tests
// without a GPU plant them too.

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>

namespace stalls {

using namespace std::chrono_literals;

inline volatile double total = 0;

inline void insist(bool holds)
{
    if (!holds) {
        std::perror("a call failed");
        std::_Exit(1);
    }
}

inline void resample()
{
    for (int index = 0; index < 5'000'000; ++index)
        total = total + std::sqrt(index);
}

inline void pollForInput()
{
    std::this_thread::sleep_for(15ms);
}

/// Waits for a message that does not come in time.
inline void receiveReply(int socket)
{
    pollfd watched{socket, POLLIN, 0};
    insist(::poll(&watched, 1, 15) == 0);
}

/// A thread that prepares a batch only once it is asked for one.
class Batches {
public:
    Batches()
    {
        std::thread([this] { prepare(); }).detach();
    }

    void takeBatch()
    {
        std::unique_lock lock(m_mutex);
        m_isWanted = true;
        m_changed.notify_all();
        while (m_isWanted)
            m_changed.wait(lock);
    }

private:
    void prepare()
    {
        for (std::unique_lock lock(m_mutex);; m_changed.notify_all()) {
            while (!m_isWanted)
                m_changed.wait(lock);
            resample();
            m_isWanted = false;
        }
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_isWanted = false;
};

/// The same as a process.
class Decoder {
public:
    Decoder()
    {
        insist(::socketpair(AF_UNIX, SOCK_STREAM, 0, m_ends.data()) == 0);
        if (::fork() != 0)
            return;
        ::close(m_ends[0]);
        for (char byte = 0; ::read(m_ends[1], &byte, 1) == 1; insist(::write(m_ends[1], &byte, 1) == 1))
            resample();
        std::_Exit(0);
    }

    void readFrame()
    {
        char byte = 0;
        insist(::write(m_ends[0], &byte, 1) == 1 && ::read(m_ends[0], &byte, 1) == 1);
    }

private:
    std::array<int, 2> m_ends{};
};

/// Leaves this thread one core, which it must share with four that spin.
inline void crowdOneCore()
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    insist(::sched_setaffinity(0, sizeof one, &one) == 0);
    for (int count = 0; count < 4; ++count) {
        std::thread([] {
            for (volatile bool spins = true; spins;) {
            }
        }).detach();
    }
}

/// Sets up the stall of that name, once CUDA has started, and returns it.
inline std::function<void()> plant(std::string_view name)
{
    if (name == "sleeping")
        return pollForInput;
    if (std::array<int, 2> ends{}; name == "io" && ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0)
        return [ends] { receiveReply(ends[0]); };
    if (name == "lock")
        return [batches = new Batches] { batches->takeBatch(); }; // Its thread lasts as long as the process.
    if (name == "worker")
        return [decoder = Decoder()]() mutable { decoder.readFrame(); };
    if (name == "no-core")
        crowdOneCore();
    return resample;
}

} // namespace stalls
