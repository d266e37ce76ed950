#include "capture/collector/Snapshots.h"

#include "capture/collector/PythonStack.h"
#include "capture/collector/ThisProcess.h"
#include "capture/stacks/Snapshot.h"
#include "core/base/Worker.h"

#include <pthread.h>
#include <sys/stat.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <utility>

extern "C" {
[[gnu::visibility("default")]] warpline::SnapshotBoard warplineSnapshots;
}

namespace warpline::snapshots {
namespace {

/// Threads that only run leave these places to those that call CUDA.
constexpr std::size_t placesKeptForCuda = 16;
constexpr int noTimer = -1;

SnapshotBoard& board = warplineSnapshots;
std::array<std::atomic<int>, SnapshotBoard::mostThreads> timers;
/// The CPU time that was left on a timer whose thread now blocks the signal; otherwise 0.
std::array<std::atomic<Time>, SnapshotBoard::mostThreads> heldWith;
std::array<std::atomic<Time>, SnapshotBoard::mostThreads> takenInBeatAt;
std::atomic<bool> isTaking = false;
std::atomic<std::uint32_t> beginnings = 0;
Time cpuTimeBetween = 0;
Python ownPython;

std::atomic_ref<std::int32_t> ownerOf(std::size_t place)
{
    return std::atomic_ref(board.head.threads[place]);
}

std::atomic_ref<Time> beatOf(std::size_t place)
{
    return std::atomic_ref(board.head.beats[place]);
}

/// The recorder's sampling interval. A beat lasts as long.
Time lengthOfBeat()
{
    return cpuTimeBetween * 2 / 3;
}

/// As pthread_getcpuclockid() gives it.
clockid_t cpuClockOf(std::int32_t thread)
{
    return static_cast<clockid_t>((~static_cast<std::uint32_t>(thread) << 3) | 6U);
}

/// It fires once. So should the program take the signal unnoticed, a thread gets no more than one of ours.
/// Returns the time that was left.
Time setTimer(std::size_t place, Time after)
{
    const itimerspec once{.it_value = {after / second, after % second}};
    itimerspec before{};
    ::syscall(SYS_timer_settime, timers[place].load(), 0, &once, &before);
    return (before.it_value.tv_sec * second) + before.it_value.tv_nsec;
}

class PageCopier final : public PagedMemory {
public:
    explicit PageCopier(Snapshot& snapshot) : m_snapshot(snapshot) { snapshot.head.pageCount = 0; }

    /// Returns the first of them.
    const Page* copy(Address start, std::size_t pages)
    {
        Snapshot::Head& head = m_snapshot.head;
        if (head.pageCount + pages > Snapshot::mostPages)
            return nullptr;
        Page* first = &m_snapshot.pages[head.pageCount];
        const std::size_t copied = copyFromProcess(m_thread, start, first, pages * pageSize) / pageSize;
        for (std::size_t page = 0; page < copied; ++page)
            head.starts[head.pageCount++] = start + (page * pageSize);
        return copied > 0 ? first : nullptr;
    }

private:
    const Page* pageAt(Address start) override
    {
        const Snapshot::Head& head = m_snapshot.head;
        for (std::size_t page = head.pageCount; page > 0; --page) {
            if (head.starts[page - 1] == start)
                return &m_snapshot.pages[page - 1];
        }
        return copy(start, 1);
    }

    Snapshot& m_snapshot;
    int m_thread = static_cast<int>(threadId());
};

class WordCopier final : public Memory {
public:
    bool read(Address from, void* out, std::size_t size) override
    {
        return copyFromProcess(m_thread, from, out, size) == size;
    }

private:
    int m_thread = static_cast<int>(threadId());
};

Registers registersOf(const mcontext_t& machine)
{
#if defined(__x86_64__)
    const auto value = [&](int number) { return static_cast<Address>(machine.gregs[number]); };
    return {value(REG_RIP), value(REG_RSP), value(REG_RBP)};
#else
    return {machine.pc, machine.sp, machine.regs[29], machine.regs[30]};
#endif
}

void take(std::size_t place, Time now, const mcontext_t& machine)
{
    constexpr Address redZone = 128;
    constexpr int mostFrames = 256;
    Snapshot& snapshot = board.snapshots[place];
    std::atomic_ref(snapshot.head.version).fetch_add(1);
    snapshot.head.time = now;
    snapshot.head.beat = beatOf(place);
    snapshot.head.registers = registersOf(machine);
    PageCopier pages(snapshot);
    const Address top = snapshot.head.registers.stack - redZone;
    const Address start = top - (top % PagedMemory::pageSize);
    // A thread's stack ends at glibc's record of it. What follows may be memory that reading would move or fault in.
    const std::size_t count = std::min((::pthread_self() - start) / PagedMemory::pageSize + 1, Snapshot::stackPages);
    if (!pages.copy(start, count))
        pages.copy(start + PagedMemory::pageSize, count - 1);
    if (ownPython) {
        WordCopier words;
        const Address state = ownPython.threadWhere(words, [](Address thread) { return thread == ::pthread_self(); });
        ownPython.forEachFrame(pages, state, mostFrames, [](const Python::Frame&) {});
    }
    std::atomic_ref(snapshot.head.version).fetch_add(1);
}

void onTimer(int /*signal*/, siginfo_t* info, void* context)
{
    const auto place = static_cast<std::size_t>(info->si_value.sival_int);
    if (info->si_code != SI_TIMER || place >= SnapshotBoard::mostThreads || !isTaking ||
        ownerOf(place) != static_cast<std::int32_t>(threadId()))
        return;
    const int error = errno;
    const Time now = unixNow();
    const bool isInBeat = now - beatOf(place) < lengthOfBeat();
    const bool isSpared = isInBeat && std::abs(now - takenInBeatAt[place]) < betweenSnapshotsOfBeats;
    if (isInBeat && !isSpared)
        takenInBeatAt[place] = now;
    if (!isSpared && std::atomic_ref(board.head.isRecording) != 0)
        take(place, now, static_cast<const ucontext_t*>(context)->uc_mcontext);
    if (isTaking && heldWith[place] == 0)
        setTimer(place, isInBeat ? lengthOfBeat() : cpuTimeBetween);
    errno = error;
}

std::optional<std::size_t> placeOf(std::int32_t thread, std::size_t firstPlace = 0)
{
    for (std::size_t place = firstPlace; place < SnapshotBoard::mostThreads; ++place) {
        if (ownerOf(place) == thread)
            return place;
    }
    return std::nullopt;
}

/// For 0: whether one is free.
bool hasPlace(std::int32_t thread, std::size_t firstPlace = 0)
{
    return placeOf(thread, firstPlace).has_value();
}

/// Safe after a fork.
void include(std::int32_t thread, std::size_t firstPlace)
{
    for (std::size_t place = firstPlace; place < SnapshotBoard::mostThreads && !hasPlace(thread); ++place) {
        if (std::int32_t nobody = 0; !ownerOf(place).compare_exchange_strong(nobody, thread))
            continue;
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = snapshotSignal;
        event.sigev_value.sival_int = static_cast<int>(place);
        event._sigev_un._tid = thread;
        int timer = noTimer;
        ::syscall(SYS_timer_create, cpuClockOf(thread), &event, &timer);
        timers[place] = timer;
        heldWith[place] = 0;
        setTimer(place, cpuTimeBetween);
    }
}

/// A thread that blocks the signal may be one that waits for all signals, and would be handed ours.
void includeCallerUnlessBlocking()
{
    const int error = errno;
    sigset_t blocked;
    if (isTaking && ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 &&
        ::sigismember(&blocked, snapshotSignal) == 0)
        include(static_cast<std::int32_t>(threadId()), 0);
    errno = error;
}

/// Negative once it has ended.
Time cpuTimeOf(std::int32_t thread)
{
    timespec time{};
    return ::clock_gettime(cpuClockOf(thread), &time) == 0 ? (time.tv_sec * second) + time.tv_nsec : -1;
}

/// Finds the threads that are busy without calling CUDA.
class ThreadFinder {
public:
    void review()
    {
        bool hasAnyEnded = freePlaces();
        // glibc blocks all signals for a moment, as when it starts a thread.
        constexpr int roundsToAskAgain = 25;
        const bool asksAgain = ++m_round % roundsToAskAgain == 0;
        for (auto& [thread, known] : m_threads) {
            known.blocksSignal = known.blocksSignal && !asksAgain;
            const Time used = cpuTimeOf(thread);
            hasAnyEnded = hasAnyEnded || used < 0;
            if (used - std::exchange(known.used, used) > millisecond && !known.blocksSignal && !hasPlace(thread))
                consider(thread, known);
        }
        // The folder has a link for each thread. That is cheaper to ask for than a listing.
        if (struct stat folder{}; ::stat("/proc/self/task", &folder) == 0 &&
                                  (std::exchange(m_links, folder.st_nlink) != folder.st_nlink || hasAnyEnded))
            list();
    }

private:
    struct Known {
        Time used = 0;
        bool blocksSignal = false;
    };
    struct Status {
        bool isRunnable = false;
        bool blocksSignal = true;
        std::uint64_t sleeps = 0;

        bool operator==(const Status&) const = default;
    };

    static Status statusOf(std::int32_t thread)
    {
        std::ifstream file("/proc/self/task/" + std::to_string(thread) + "/status");
        Status status;
        for (std::string word; file >> word;) {
            if (word == "State:" && file >> word)
                status.isRunnable = word == "R";
            else if (std::uint64_t mask = 0; word == "SigBlk:" && file >> std::hex >> mask)
                status.blocksSignal = (mask & (std::uint64_t{1} << (snapshotSignal - 1))) != 0;
            else if (word == "voluntary_ctxt_switches:")
                file >> std::dec >> status.sleeps;
        }
        return status;
    }

    /// Within sigwait(), a thread's mask shows as open, also while it waits for a core to return. So it must be seen
    /// open twice, with work but no sleep between.
    static void consider(std::int32_t thread, Known& known)
    {
        const Status before = statusOf(thread);
        known.blocksSignal = before.blocksSignal;
        if (before.blocksSignal || !before.isRunnable || !hasPlace(0, placesKeptForCuda))
            return;
        const Time used = cpuTimeOf(thread);
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        if (cpuTimeOf(thread) - used > 100 * microsecond && statusOf(thread) == before)
            include(thread, placesKeptForCuda);
    }

    static bool freePlaces()
    {
        bool hasAnyEnded = false;
        for (std::size_t place = 0; place < SnapshotBoard::mostThreads; ++place) {
            if (const std::int32_t thread = ownerOf(place); thread != 0 && cpuTimeOf(thread) < 0) {
                ::syscall(SYS_timer_delete, timers[place].exchange(noTimer));
                ownerOf(place) = 0;
                hasAnyEnded = true;
            }
        }
        return hasAnyEnded;
    }

    void list()
    {
        std::map<std::int32_t, Known> before = std::exchange(m_threads, {});
        std::error_code error;
        for (std::filesystem::directory_iterator task("/proc/self/task", error), none; !error && task != none;
             task.increment(error)) {
            const std::int32_t thread = std::atoi(task->path().filename().c_str());
            m_threads[thread] = before[thread];
        }
    }

    std::map<std::int32_t, Known> m_threads;
    nlink_t m_links = 0;
    std::uint64_t m_round = 0;
};

void forgetAllThreads()
{
    for (std::size_t place = 0; place < SnapshotBoard::mostThreads; ++place) {
        ownerOf(place) = 0;
        timers[place] = noTimer;
    }
}

struct sigaction currentAction()
{
    struct sigaction action{};
    ::sigaction(snapshotSignal, nullptr, &action);
    return action;
}

/// It ends with the sampling, even if that begins again at once.
void findThreads(std::uint32_t ownBeginning) noexcept
try {
    ::pthread_setname_np(::pthread_self(), "warpline-timers");
    // With descriptors of its own, this thread can neither take a number that the program expects, nor leak one.
    constexpr long closeRange = 436; // It came with Linux 5.9, like safe timers, and older headers lack it.
    constexpr unsigned unshare = 2;
    ::syscall(closeRange, 0U, ~0U, unshare);
    for (ThreadFinder finder; isTaking && beginnings == ownBeginning;
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
        if (isOurHandler(currentAction().sa_handler))
            finder.review();
        else
            giveUpSignal();
    }
} catch (const std::exception&) {
    end();
}

} // namespace

void begin(Time interval)
{
    struct sigaction action = currentAction();
    const bool isAgain = isOurHandler(action.sa_handler);
    if (action.sa_handler != SIG_DFL && !isAgain) {
        board.head.isSignalTaken = 1;
        return;
    }
    // Threads may have blocked the signal since, so they are all found anew.
    for (std::size_t place = 0; isAgain && place < SnapshotBoard::mostThreads; ++place)
        ::syscall(SYS_timer_delete, timers[place].exchange(noTimer));
    if (!isAgain) { // Later, other threads read them.
        cpuTimeBetween = interval;
        ownPython = findOwnPython();
    }
    forgetAllThreads();
    action.sa_sigaction = onTimer;
    action.sa_flags = SA_SIGINFO | SA_RESTART; // Not on an alternate stack, which may be tiny or freed.
    ::sigfillset(&action.sa_mask);
    isTaking = ::sigaction(snapshotSignal, &action, nullptr) == 0;
    includeCallerUnlessBlocking();
    quietThread([beginning = ++beginnings] { findThreads(beginning); }).detach();
    if (isAgain)
        return;
    ::pthread_atfork(nullptr, nullptr, [] {
        forgetAllThreads(); // Timers are not inherited.
        board.snapshots[0].head = {};
        if (isOurHandler(currentAction().sa_handler))
            includeCallerUnlessBlocking();
    });
}

[[gnu::hot]] void noteCall()
{
    constexpr std::uint32_t callsInBeat = 16;
    static thread_local struct {
        std::uint32_t calls = 0;
        std::int32_t thread = 0;
        Time since = 0;
        Time credit = 0; ///< How long it has called in quick succession. A pause takes only a part of itself off that.
    } own;
    if (own.calls++ % callsInBeat != 0) [[likely]]
        return;
    if (own.thread == 0) {
        own.thread = static_cast<std::int32_t>(threadId());
        includeCallerUnlessBlocking();
    }
    const Time now = isTaking ? unixNow() : 0;
    const Time taken = std::abs(now - own.since);
    if (taken < lengthOfBeat() / 8)
        return;
    own.since = now;
    const bool isQuick = taken < lengthOfBeat();
    own.credit = std::clamp(own.credit + (isQuick ? taken : -taken / 4), Time{0}, 4 * lengthOfBeat());
    if (!isQuick || own.credit < lengthOfBeat())
        return;
    if (const std::optional<std::size_t> place = placeOf(own.thread))
        beatOf(*place) = now;
}

void setRecording(bool isRecording)
{
    std::atomic_ref(board.head.isRecording) = isRecording ? 1 : 0;
}

void end()
{
    const int error = errno;
    if (isTaking.exchange(false)) {
        for (std::size_t place = 0; place < SnapshotBoard::mostThreads; ++place)
            setTimer(place, 0);
    }
    errno = error;
}

int changeMask(int (*change)(int, const sigset_t*, sigset_t*), int how, const sigset_t* set, sigset_t* before)
{
    const bool isNamed = set && ::sigismember(set, snapshotSignal) == 1;
    const bool blocks = isNamed && how != SIG_UNBLOCK;
    const bool opens = set && how == (isNamed ? SIG_UNBLOCK : SIG_SETMASK);
    const std::optional<std::size_t> place =
        (blocks || opens) && isTaking ? placeOf(static_cast<std::int32_t>(threadId())) : std::nullopt;
    if (!place)
        return change(how, set, before);
    // The flag comes first: a signal that is on its way arrives when the timer is stopped, and would arm it again.
    if (Time notHeld = 0; blocks && heldWith[*place].compare_exchange_strong(notHeld, cpuTimeBetween)) {
        const Time left = setTimer(*place, 0);
        heldWith[*place] = left > 0 ? left : cpuTimeBetween;
    }
    const int result = change(how, set, before);
    if (const Time left = opens && result == 0 ? heldWith[*place].exchange(0) : 0; left > 0 && isTaking)
        setTimer(*place, left);
    return result;
}

void giveUpSignal()
{
    std::atomic_ref(board.head.isSignalTaken) = 1;
    end();
}

bool isOurHandler(void (*handler)(int))
{
    return reinterpret_cast<Address>(handler) == reinterpret_cast<Address>(onTimer);
}

} // namespace warpline::snapshots
