#include "capture/collector/Endings.h"

#include "capture/collector/ExitNotifier.h"
#include "capture/collector/Imports.h"
#include "capture/collector/Snapshots.h"
#include "capture/collector/ThisProcess.h"
#include "capture/stacks/Snapshot.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <ctime>

namespace warpline {
namespace {

using namespace std::chrono_literals;

constexpr auto patienceAtExit = 5s;
/// Schedulers allow far more between SIGTERM and SIGKILL, and a person at the keyboard not much.
constexpr auto patienceAtSignal = 2s;

constexpr std::array faultSignals{SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
constexpr std::array requestSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};

ExitNotifier* listener = nullptr;
int ownPid = 0;
std::atomic<bool> isDying = false;
std::atomic<int> deferredSignal = 0;
bool (*isThreadLaunching)() = nullptr;

/// A child of vfork() shares our memory, so only the system can tell.
bool isOwnProcess()
{
    return ::getpid() == ownPid;
}

void tell(Leaving leaving, int signal = 0) noexcept
{
    if (!isOwnProcess())
        return;
    const int error = errno;
    listener->announce(leaving, signal, leaving == Leaving::Signal ? patienceAtSignal : patienceAtExit);
    // Another thread is about to die of a signal, which without us would have ended the process by now.
    for (int waited = 0; leaving != Leaving::Signal && isDying && waited < 2 * patienceAtSignal.count(); ++waited)
        ::sleep(1);
    errno = error;
}

void onSignal(int signal, siginfo_t* info, void* context);

struct sigaction actionFor(int signal)
{
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    return action;
}

/// Sends the signal again when patience is over, in case the launch never returns. timer_create() may allocate.
bool setWatchdog(int signal)
{
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal;
    const itimerspec once{.it_value = {.tv_sec = patienceAtSignal.count()}};
    const int error = errno;
    int timer = 0;
    const bool isSet = ::syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
                       ::syscall(SYS_timer_settime, timer, 0, &once, nullptr) == 0;
    errno = error;
    return isSet;
}

void onSignal(int signal, siginfo_t* info, void* /*context*/)
{
    // The handler of a library that was loaded later may pass the signal on to what it found, where it would have found
    // none.
    const bool isPassedOn = actionFor(signal).sa_sigaction != onSignal && actionFor(signal).sa_handler != SIG_DFL;
    const bool isFault = std::ranges::count(faultSignals, signal) > 0;
    if (isPassedOn && !isFault)
        return;
    const bool isFirst = isOwnProcess() && !isDying.exchange(true);
    if (isFirst && !isFault && isThreadLaunching() && setWatchdog(signal)) {
        std::signal(signal, SIG_DFL);
        deferredSignal = signal;
        listener->announce(Leaving::Signal, signal, 0ms);
        return;
    }
    tell(Leaving::Signal, signal);
    std::signal(signal, SIG_DFL);
    // A true fault comes again on returning, and so leaves its own address in a core dump.
    if (isPassedOn || !isFault || info->si_code <= 0)
        ::raise(signal);
}

// The program must not find our handler: what it does about a signal may depend on whether there was one before.

bool isOurs(const struct sigaction& action)
{
    return action.sa_sigaction == onSignal || snapshots::isOurHandler(action.sa_handler);
}

/// A child of vfork() may set every signal back, and has no timers of ours.
void beforeHandling(int signal)
{
    if (signal == snapshotSignal && (isOwnProcess() || isForkedChild()))
        snapshots::giveUpSignal();
}

int ourSigaction(int signal, const struct sigaction* action, struct sigaction* before)
{
    if (action)
        beforeHandling(signal);
    const int result = ::sigaction(signal, action, before);
    if (result == 0 && before && isOurs(*before))
        *before = {};
    return result;
}

sighandler_t ourSignal(int signal, sighandler_t handler)
{
    const bool wasOurs = isOurs(actionFor(signal));
    beforeHandling(signal);
    const sighandler_t before = std::signal(signal, handler);
    return wasOurs && before != SIG_ERR ? SIG_DFL : before;
}

template <auto Change>
int ourMask(int how, const sigset_t* set, sigset_t* before)
{
    return snapshots::changeMask(Change, how, set, before);
}

void beforeSignalToSelf(int signal)
{
    // Python ends like this after Ctrl+C.
    const bool isFatal = std::ranges::count(faultSignals, signal) + std::ranges::count(requestSignals, signal) > 0;
    sigset_t blocked;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    if (isFatal && actionFor(signal).sa_handler == SIG_DFL && ::sigismember(&blocked, signal) == 0 && ownPid != 1)
        tell(Leaving::Signal, signal);
}

int ourKill(pid_t pid, int signal)
{
    if (pid == ownPid)
        beforeSignalToSelf(signal);
    return ::kill(pid, signal);
}

int ourRaise(int signal)
{
    beforeSignalToSelf(signal);
    return ::raise(signal);
}

[[noreturn]] void ourExit(int status)
{
    tell(Leaving::Exit);
    ::_exit(status);
}

template <auto Exec, typename... Parameters>
int ourExec(Parameters... parameters)
{
    tell(Leaving::Exec);
    const int result = Exec(parameters...);
    tell(Leaving::Unknown);
    return result;
}

/// execl(), execlp() and execle(), which may not allocate.
template <auto Exec, bool TakesEnvironment = false>
int ourListExec(const char* path, char* first, ...) // NOLINT(cert-dcl50-cpp)
{
    std::va_list words;
    std::size_t count = 1;
    va_start(words, first);
    for (const char* word = first; word; word = va_arg(words, char*))
        ++count;
    va_end(words);

    auto** list = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
    list[0] = first;
    va_start(words, first);
    std::generate_n(list + 1, count - 1, [&] { return va_arg(words, char*); });
    char* const* environment = TakesEnvironment ? va_arg(words, char* const*) : environ;
    va_end(words);
    return ourExec<Exec>(path, list, environment);
}

template <typename Function>
Replacement replacing(std::string_view name, Function* function)
{
    return {name, reinterpret_cast<void (*)()>(function)};
}

void handleIfUnhandled(int signal)
{
    struct sigaction action = actionFor(signal);
    if (action.sa_handler != SIG_DFL)
        return;
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    ::sigfillset(&action.sa_mask);
    ::sigaction(signal, &action, nullptr);
}

} // namespace

[[gnu::hot]] void dieOfDeferredSignal()
{
    if (const int signal = deferredSignal.load(std::memory_order_relaxed); signal != 0) {
        tell(Leaving::Signal, signal);
        ::kill(::getpid(), signal);
    }
}

void watchForEndings(ExitNotifier& exitNotifier, bool (*isLaunching)())
{
    isThreadLaunching = isLaunching;
    listener = &exitNotifier;
    ownPid = ::getpid();
    std::atexit([] { tell(Leaving::Exit); });
    std::at_quick_exit([] { tell(Leaving::Exit); });
    std::ranges::for_each(faultSignals, handleIfUnhandled);
    if (ownPid != 1) // The first process of a container does not die of these.
        std::ranges::for_each(requestSignals, handleIfUnhandled);

    replaceImports(Importers::All, std::array{replacing("sigaction", ourSigaction), replacing("signal", ourSignal),
                                              replacing("sigprocmask", ourMask<::sigprocmask>),
                                              replacing("pthread_sigmask", ourMask<::pthread_sigmask>)});
    using Words = char* const*;
    replaceImports(Importers::Program,
                   std::array{replacing("_exit", ourExit), replacing("_Exit", ourExit), replacing("kill", ourKill),
                              replacing("raise", ourRaise), replacing("execv", ourExec<::execv, const char*, Words>),
                              replacing("execvp", ourExec<::execvp, const char*, Words>),
                              replacing("execve", ourExec<::execve, const char*, Words, Words>),
                              replacing("execvpe", ourExec<::execvpe, const char*, Words, Words>),
                              replacing("fexecve", ourExec<::fexecve, int, Words, Words>),
                              replacing("execl", ourListExec<::execve>), replacing("execlp", ourListExec<::execvpe>),
                              replacing("execle", ourListExec<::execve, true>)});
}

} // namespace warpline
