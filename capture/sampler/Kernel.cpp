#include "capture/sampler/Kernel.h"

#include "core/base/File.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

#include <atomic>
#include <charconv>
#include <filesystem>
#include <limits>

namespace warpline {
namespace {

/// The words of a file in /proc, one after another.
class Words {
public:
    explicit Words(std::string_view text) : m_rest(text) {}

    std::string_view word()
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t\n"), m_rest.size()));
        const std::string_view first = m_rest.substr(0, m_rest.find_first_of(" \t\n"));
        m_rest.remove_prefix(first.size());
        return first;
    }

    /// Decimal, or hexadecimal after 0x; 0 if it is neither.
    template <typename Number = std::uint64_t>
    Number number(int skipped = 0)
    {
        for (; skipped > 0; --skipped)
            word();
        const std::string_view text = word();
        const bool isHexadecimal = text.starts_with("0x");
        Number value = 0;
        std::from_chars(text.begin() + (isHexadecimal ? 2 : 0), text.end(), value, isHexadecimal ? 16 : 10);
        return value;
    }

private:
    std::string_view m_rest;
};

BlockedOn kindOfDescriptor(const std::string& task, Address number)
{
    // The link alone, since stat() would wait for the same file system that the thread does.
    std::error_code ignored;
    const std::string target =
        std::filesystem::read_symlink(task + "/fd/" + std::to_string(static_cast<int>(number)), ignored);
    if (target.starts_with("/dev/") && !target.starts_with("/dev/shm/"))
        return BlockedOn::Device;
    if (target.empty())
        return BlockedOn::Unknown;
    return target.starts_with('/') ? BlockedOn::File : BlockedOn::Pipe;
}

/// The smallest on the way up from our group, in whole cores.
std::uint64_t quotaOfOwnGroup()
{
    const std::string groups = readProcFile("/proc/self/cgroup");
    const std::size_t unified = groups.find("0::/");
    std::vector<std::string> limits{readProcFile("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") + " " +
                                    readProcFile("/sys/fs/cgroup/cpu/cpu.cfs_period_us")};
    std::filesystem::path folder = "/sys/fs/cgroup";
    for (const std::filesystem::path& part : std::filesystem::path(
             unified == std::string::npos ? "/" : Words(std::string_view(groups).substr(unified + 3)).word())) {
        folder /= part.relative_path();
        limits.push_back(readProcFile(folder / "cpu.max"));
    }
    std::uint64_t cores = std::numeric_limits<std::uint64_t>::max();
    for (const std::string& limit : limits) {
        Words words(limit);
        const std::uint64_t quota = words.number();
        if (const std::uint64_t period = words.number(); quota > 0 && period > 0)
            cores = std::min(cores, (quota + period - 1) / period);
    }
    return cores;
}

std::atomic<int> probeSignals = 0;

/// Reading /dev/zero stops short when a signal is pending.
bool readsWholeUnderTimer()
{
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = snapshotSignal;
    event._sigev_un._tid = static_cast<int>(::syscall(SYS_gettid));
    const itimerspec everyTick{{0, 1}, {0, 1}};
    const Descriptor zeros(::open("/dev/zero", O_RDONLY | O_CLOEXEC));
    int timer = 0;
    if (!zeros || ::syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return false;
    std::vector<char> buffer(std::size_t{1} << 20);
    probeSignals = 0;
    bool isWhole = ::syscall(SYS_timer_settime, timer, 0, &everyTick, nullptr) == 0;
    for (const Time deadline = unixNow() + second; isWhole && probeSignals < 3;)
        isWhole = ::read(zeros.get(), buffer.data(), buffer.size()) == std::ssize(buffer) && unixNow() < deadline;
    ::syscall(SYS_timer_delete, timer);
    return isWhole;
}

} // namespace

std::string readProcFile(const std::string& path)
{
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 4096> buffer; // NOLINT(cppcoreguidelines-init-variables)
    // Each read makes the kernel work out the file anew, and a short one ends all but lists.
    for (ssize_t size = 0; file && (size = ::read(file.get(), buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), static_cast<std::size_t>(size));
        if (text.size() < buffer.size() / 4)
            break;
    }
    return text;
}

std::vector<int> numbersIn(const std::string& folder)
{
    std::vector<int> numbers;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), none; !error && entry != none;
         entry.increment(error)) {
        if (const int number = Words(entry->path().filename().native()).number<int>(); number > 0)
            numbers.push_back(number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::optional<TaskFacts> factsOfTask(const std::string& task)
{
    // "pid (name) state parent ...", where the name may hold anything.
    const std::string text = readProcFile(task + "/stat");
    const std::size_t open = text.find('(');
    const std::size_t close = text.rfind(')');
    if (close == std::string::npos || close + 2 >= text.size())
        return std::nullopt;
    Words words(std::string_view(text).substr(close + 3));
    return TaskFacts{text.substr(open + 1, close - open - 1),
                     text[close + 2],
                     words.number<int>(),
                     words.number(15),
                     words.number(2),
                     {words.number(2), words.number(1)}};
}

std::uint32_t innerIdOf(const std::string& task, int outerId)
{
    const std::string status = readProcFile(task + "/status");
    const std::size_t line = status.find("\nNSpid:");
    if (line == std::string::npos)
        return static_cast<std::uint32_t>(outerId);
    return Words(std::string_view(status).substr(status.rfind('\t', status.find('\n', line + 1))))
        .number<std::uint32_t>();
}

Scheduling schedulingOf(const std::string& task)
{
    const std::string text = readProcFile(task + "/schedstat");
    Words words(text);
    return {words.number<Time>(), words.number<Time>(), words.number()};
}

std::optional<Whereabouts> whereaboutsOf(const std::string& task)
{
    const std::string text = readProcFile(task + "/syscall");
    if (text.starts_with("running"))
        return Whereabouts{.isRunnable = true};
    // The number, six arguments if it is that of a call, and two registers.
    Words words(text);
    Whereabouts where{.call = words.number<long>()};
    if (where.call >= 0)
        where.arguments = {words.number(), words.number()};
    const Address stack = words.number(where.call >= 0 ? 4 : 0);
    if (stack != 0) {
        where.registers = Registers{words.number(), stack};
        return where;
    }
    const std::optional<TaskFacts> facts = factsOfTask(task);
    if (!facts || facts->state == 'Z' || facts->state == 'X')
        return std::nullopt;
    return Whereabouts{.isRunnable = facts->state == 'R'};
}

std::pair<ThreadState, BlockedOn> stateInCall(const std::string& task, const Whereabouts& where)
{
    constexpr std::pair sleeping(ThreadState::Sleeping, BlockedOn::Unknown);
    constexpr std::pair locked(ThreadState::Lock, BlockedOn::Unknown);
    constexpr std::pair polling(ThreadState::Io, BlockedOn::Pipe);
    constexpr long futexWaitv = 449;
    if (!where.registers)
        return {ThreadState::Unknown, BlockedOn::Unknown};
    switch (where.call) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait: return sleeping;
    case SYS_futex:
    case futexWaitv:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_flock:
    case SYS_fcntl: return locked;
    // Without descriptors, these only sleep.
    case SYS_pselect6: return where.arguments[0] == 0 ? sleeping : polling;
    case SYS_ppoll: return where.arguments[1] == 0 ? sleeping : polling;
#if defined(__x86_64__)
    case SYS_pause: return sleeping;
    case SYS_select: return where.arguments[0] == 0 ? sleeping : polling;
    case SYS_poll: return where.arguments[1] == 0 ? sleeping : polling;
    case SYS_open:
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_rename:
    case SYS_unlink:
    case SYS_mkdir: return {ThreadState::Io, BlockedOn::File};
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_connect:
    case SYS_accept:
    case SYS_accept4:
    case SYS_msgrcv:
    case SYS_mq_timedreceive: return polling;
    case SYS_read:
    case SYS_write:
    case SYS_readv:
    case SYS_writev:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_ioctl:
    case SYS_sendfile: return {ThreadState::Io, kindOfDescriptor(task, where.arguments[0])};
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_fstat:
    case SYS_getdents64:
    case SYS_close:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_msync:
    case SYS_ftruncate:
    case SYS_unlinkat:
    case SYS_io_getevents: return {ThreadState::Io, BlockedOn::File};
    case SYS_wait4:
    case SYS_waitid: return {ThreadState::Io, BlockedOn::Child};
    case -1: break;
    default: return {ThreadState::Unknown, BlockedOn::Unknown};
    }
    // Otherwise it was stopped, as by Ctrl+Z.
    const bool isInFault = factsOfTask(task).value_or(TaskFacts()).state == 'D';
    return isInFault ? std::pair(ThreadState::Io, BlockedOn::PageFault)
                     : std::pair(ThreadState::Unknown, BlockedOn::Unknown);
}

std::uint64_t coresGivenTo(int thread)
{
    static const std::uint64_t quota = quotaOfOwnGroup();
    cpu_set_t cores;
    if (::sched_getaffinity(thread, sizeof cores, &cores) != 0)
        return 0;
    return std::min(static_cast<std::uint64_t>(CPU_COUNT(&cores)), quota);
}

bool cpuTimersSpareSystemCalls()
{
    // A sandbox that only acts like Linux, such as gVisor, would pass the test and still interrupt calls.
    if (readProcFile("/proc/thread-self/syscall").empty())
        return false;
    struct sigaction counting{};
    struct sigaction before{};
    counting.sa_handler = [](int) { ++probeSignals; };
    sigset_t signal;
    sigset_t blocked;
    ::sigemptyset(&signal);
    ::sigaddset(&signal, snapshotSignal);
    ::sigaction(snapshotSignal, &counting, &before);
    ::pthread_sigmask(SIG_UNBLOCK, &signal, &blocked);
    const bool spares = readsWholeUnderTimer();
    ::pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    ::sigaction(snapshotSignal, &before, nullptr);
    return spares;
}

} // namespace warpline
