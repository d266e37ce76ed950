#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "capture/launcher/ProcessTree.h"
#include "capture/sampler/Kernel.h"
#include "core/base/Escaping.h"
#include "core/protocol/Triggering.h"

#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <thread>

namespace warpline {
namespace {

/// To the recorder that `pid` is or belongs to, or else to all that it has started.
std::vector<TriggerCall> callRecorders(const TriggerRequest& request)
{
    std::vector<TriggerCall> calls;
    const auto call = [&](int pid) {
        if (std::optional<TriggerCall> made = TriggerCall::send(pid, request.duration))
            calls.push_back(std::move(*made));
    };
    const auto factsOf = [](int pid) { return factsOfTask("/proc/" + std::to_string(pid)); };
    if (!factsOf(request.pid))
        throw Error(fmt::format(
            "there is no process {} on this machine; for a job on other machines, use --trigger-file", request.pid));
    // One that has just been started does not listen yet.
    for (const Time deadline = unixNow() + (2 * second); calls.empty() && unixNow() < deadline;
         std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        for (int pid = request.pid; pid > 0 && calls.empty(); pid = factsOf(pid).value_or(TaskFacts()).parent)
            call(pid);
        if (calls.empty())
            std::ranges::for_each(descendantsOf(request.pid), call);
    }
    if (calls.empty())
        throw Error(
            fmt::format("process {} is no part of a run of `warpline record --armed` or `--keep`", request.pid));
    return calls;
}

std::vector<TriggerCall> waiting;
volatile std::sig_atomic_t wasInterrupted = 0;

/// The first Ctrl+C asks for the traces now, and the second ends this process.
void interruptOnCtrlC()
{
    struct sigaction action{};
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    action.sa_handler = [](int) {
        wasInterrupted = 1;
        std::ranges::for_each(waiting, &TriggerCall::interrupt);
    };
    if (std::signal(SIGINT, SIG_IGN) != SIG_IGN) // As it is for a job in the background.
        ::sigaction(SIGINT, &action, nullptr);
}

} // namespace

int run(const TriggerRequest& request)
{
    int status = 0;
    waiting = callRecorders(request);
    interruptOnCtrlC();
    for (const TriggerCall& call : waiting) {
        try {
            std::cout << printable(call.await([](const std::string& note) { say(note); })) << '\n' << std::flush;
        } catch (const Error& error) {
            say(error.what());
            status = failureStatus;
        }
    }
    return leaveLike({.status = status, .byCtrlC = wasInterrupted != 0});
}

} // namespace warpline
