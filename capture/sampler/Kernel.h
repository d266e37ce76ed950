#pragma once

// What Linux tells of other processes without disturbing them. A thread is named by its folder in /proc.

#include "capture/stacks/Snapshot.h"
#include "core/model/HostSample.h"

#include <optional>
#include <string>
#include <vector>

namespace warpline {

/// Empty if it cannot be read.
std::string readProcFile(const std::string& path);
/// The names in a folder that are numbers.
std::vector<int> numbersIn(const std::string& folder);

/// From `stat`.
struct TaskFacts {
    std::string name;
    char state = 0;
    int parent = 0;
    std::uint64_t threads = 0;
    std::uint64_t mappedBytes = 0;
    std::pair<Address, Address> image; ///< Where its code and stack begin. An exec changes it.

    /// A process whose main thread has ended shows as a zombie while its other threads run.
    bool isAlive() const { return state != 'Z' || threads > 1; }
};
std::optional<TaskFacts> factsOfTask(const std::string& task);

/// The id that a thread knows itself by, which differs in a container.
std::uint32_t innerIdOf(const std::string& task, int outerId);

/// From `schedstat`. All zero where the kernel does not count.
struct Scheduling {
    Time ran = 0;
    Time waited = 0; ///< For a core. It grows when the wait is over.
    std::uint64_t turns = 0;

    bool operator==(const Scheduling&) const = default;
};
Scheduling schedulingOf(const std::string& task);

/// From `syscall`.
struct Whereabouts {
    bool isRunnable = false;
    std::optional<Registers> registers; ///< Of one that is blocked, if we may look.
    long call = -1;                     ///< -1 outside any system call, as in a page fault.
    std::array<Address, 2> arguments{};
};
/// Nothing once it has ended.
std::optional<Whereabouts> whereaboutsOf(const std::string& task);

/// For a thread that is blocked.
std::pair<ThreadState, BlockedOn> stateInCall(const std::string& task, const Whereabouts& where);

/// By its affinity, and by the quota of our control group.
std::uint64_t coresGivenTo(int thread);

/// Whether this kernel keeps the signal of a timer on a CPU clock back until a system call has returned, as Linux does
/// from 5.9 on. It tries that out, for about 10 ms.
bool cpuTimersSpareSystemCalls();

} // namespace warpline
