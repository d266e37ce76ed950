// A program for the stand-in driver. It initialises it and then does what each argument says, in order.

#include "tests/standin/StandIn.h"

#include <cuda.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>

namespace {

void launchSteps(int count)
{
    for (; count > 0; --count)
        standInLaunch("_Z4stepv");
}

void synchronizeAndSayWhere()
{
    standInSynchronize(), std::printf("%d", __LINE__);
}

/// The steps that do something to the process or to its graph. False for any other.
bool meddle(const std::string& step)
{
    if (step == "ask-handler") {
        struct sigaction before{};
        ::sigaction(SIGTERM, nullptr, &before);
        std::printf("%d%d", before.sa_handler == SIG_DFL ? 0 : 1, std::signal(SIGHUP, SIG_IGN) == SIG_DFL ? 0 : 1);
    } else if (step == "no-descriptors") {
        rlimit usual{};
        ::getrlimit(RLIMIT_NOFILE, &usual);
        const rlimit none{0, usual.rlim_max};
        ::setrlimit(RLIMIT_NOFILE, &none);
        launchSteps(1);
        ::sleep(1);
        ::setrlimit(RLIMIT_NOFILE, &usual);
    } else if (step == "close-all") {
        for (int descriptor = 0; descriptor < 1024; ++descriptor)
            ::close(descriptor);
    } else if (step == "fill-disk") {
        const rlimit limit{4096, 4096};
        std::signal(SIGXFSZ, SIG_IGN);
        ::setrlimit(RLIMIT_FSIZE, &limit);
    } else if (step == "capture" || step == "instantiate") {
        standInCapture(step == "capture");
    } else if (step == "replay") {
        standInReplay();
    } else if (step == "context") {
        cuInit(0);
    } else if (step == "open-peer") {
        standInOpenPeer();
    } else if (step == "peer-copy") {
        standInPeerCopy();
    } else if (step == "leave-main") {
        std::thread([] { ::sleep(100); }).detach();
        ::pthread_exit(nullptr);
    } else {
        return false;
    }
    return true;
}

} // namespace

int main(int argc, char** argv)
{
    cuInit(0);
    for (int index = 1; index < argc; ++index) {
        const std::string step = argv[index];
        if (step == "wait") {
            std::puts("waiting");
            std::fflush(stdout);
            ::sleep(100);
        } else if (step == "start" || step == "stop") {
            standInProfiler(step == "start");
        } else if (step == "synchronize") {
            synchronizeAndSayWhere();
        } else if (step == "wide") {
            standInLaunch("_Z4stepv", 64);
        } else if (step == "other") {
            standInLaunch("_Z5otherv");
        } else if (step == "query") {
            standInQuery();
        } else if (step.starts_with("push:") || step == "pop") {
            standInRange(step == "pop" ? nullptr : argv[index] + 5);
        } else if (step == "threads") {
            std::array<std::jthread, 8> threads;
            std::ranges::generate(threads, [] { return std::jthread(launchSteps, 5000); });
        } else if (step == "pause") {
            ::sleep(1);
        } else if (step == "fork") {
            if (::fork() == 0)
                return 0;
            ::wait(nullptr);
        } else if (!meddle(step)) {
            launchSteps(std::stoi(step));
        }
    }
}
