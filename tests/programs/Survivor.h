#pragma once

// The part of the program `survivor` that is the same on a GPU and on the stand-in.

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

/// As if from outside, since the collector sees a program's own calls of kill().
inline void killFromOutside(int pid, int signal)
{
    syscall(SYS_kill, pid, signal);
}

/// The endings that the launching thread brings about itself.
template <typename Gpu>
int endByItself(const std::string& ending, Gpu& gpu)
{
    if (ending == "abort")
        std::abort();
    if (ending == "segfault")
        *static_cast<volatile char*>(std::getenv("A VARIABLE THAT IS NOT SET")) = 1;
    if (ending == "_exit")
        _exit(3);
    if (ending == "exec") {
        execl("/no/such/program", "program", nullptr);
        execlp("sh", "sh", "-c", "exit 4", nullptr);
    }
    if (ending == "fault")
        gpu.fault();
    if (ending == "reset")
        gpu.reset();
    if (ending == "fork") {
        const int child = fork();
        if (child == 0)
            std::abort();
        int status = 0;
        return waitpid(child, &status, 0) == child ? WTERMSIG(status) : 1;
    }
    if (ending == "full-disk") {
        const rlimit limit{1, 1};
        setrlimit(RLIMIT_FSIZE, &limit);
        for (int launch = 0; launch < 500; ++launch)
            gpu.launch();
        gpu.synchronize();
    }
    return 5;
}

/// Keeps the queue full of kernels of 1 ms for two seconds, and then ends in the way that `ending` names. Half a second
/// before that it prints how many have finished.
template <typename Gpu>
int surviveUntil(const std::string& ending, Gpu& gpu)
{
    using namespace std::chrono_literals;
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
    std::map<std::string, int> signals{
        {"interrupt", SIGINT}, {"terminate", SIGTERM}, {"kill", SIGKILL}, {"kill-both", SIGKILL}};
    if (ending == "stuck" || ending == "stuck-full") {
        for (int launch = 0; launch < 100; ++launch)
            gpu.launch();
        gpu.launchStuck();
        std::puts("100\nstuck");
        std::fflush(stdout);
        for (int launch = 0; ending == "stuck-full" && launch < 3000; ++launch)
            gpu.launch();
        gpu.synchronize();
        return 0;
    }

    std::atomic<bool> isTime = false;
    std::thread clock([&] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr); // So that they hit the thread that is in CUDA.
        std::this_thread::sleep_for(1500ms);
        std::printf("%u\n", gpu.finished());
        std::fflush(stdout);
        std::this_thread::sleep_for(500ms);
        if (ending == "kill-both")
            killFromOutside(getppid(), SIGKILL);
        if (const int signal = signals[ending]; signal != 0)
            killFromOutside(getpid(), signal);
        else
            isTime = true;
    });
    for (int launch = 0; launch < 20'000 && !isTime; ++launch)
        gpu.launch();
    clock.join();
    return endByItself(ending, gpu);
}
