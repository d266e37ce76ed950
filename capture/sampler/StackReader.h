#pragma once

#include "capture/sampler/Unwinding.h"
#include "capture/stacks/PythonCode.h"

#include <set>

namespace warpline {

/// The innermost first. The frames belong to KnownCode, and native ones are still addresses.
using SampledStack = std::vector<const StackFrame*>;

/// What the stacks of all processes refer to. Nothing in it moves or changes, so another thread may read those frames.
struct KnownCode {
    struct ByPlace {
        bool operator()(const StackFrame& a, const StackFrame& b) const
        {
            return std::tie(a.line, a.function, a.file) < std::tie(b.line, b.function, b.file);
        }
    };

    Binaries binaries;
    std::set<StackFrame, ByPlace> pythonFrames;
};

/// Reads the stacks of one process's threads, and what its Python interpreter is at. It is good until an exec. Threads
/// are named by the ids that they know themselves by.
class StackReader {
public:
    StackReader(int pid, KnownCode& known) : m_known(known), m_space(pid, known.binaries), m_memory(pid), m_words(pid)
    {
    }

    /// Looks for the interpreter and the collector, as long as they have not been found.
    void review(bool hasMappedMore);

    /// A stack that was read before this changed may have ended early, at a library that was not known yet.
    std::size_t edition() const { return m_space.edition(); }
    SampledStack ofBlocked(std::uint32_t thread, const Registers& registers);
    /// Of one that is running. It changes meanwhile, so it is left empty unless two readings agree.
    SampledStack pythonOnly(std::uint32_t thread);

    /// All zero if the collector is not there.
    const SnapshotBoard::Head& board() const { return m_board; }
    void readBoard();
    bool hasSnapshots(std::uint32_t thread) const;
    Time beatOf(std::uint32_t thread) const;
    /// The thread's, if it was taken after `since`.
    std::optional<std::pair<Sighting, SampledStack>> newSnapshot(std::uint32_t thread, Time since);

    bool isGil(Address lock);
    /// The thread that has the GIL, or had it last; 0 if that is not known.
    std::uint32_t gilHolder();
    /// Whether this thread, which is running, collects garbage.
    bool collects(std::uint32_t thread);

private:
    /// On the board; past its end if it has none.
    std::size_t placeOf(std::uint32_t thread) const;
    /// Python frames that one call from C leads to.
    struct Calls {
        Address stack = 0; ///< Somewhere in the native frame that runs them.
        SampledStack frames;
    };

    void findPython(const AddressSpace::Code& code);
    std::uint32_t threadOf(Address pthread);
    Address stateOf(std::uint32_t thread);
    Address gil();
    std::optional<std::vector<Calls>> pythonCalls(std::uint32_t thread);
    void placeByOrder(std::vector<Calls>& calls, const NativeStack& native) const;
    SampledStack weave(std::uint32_t thread, const Registers& registers);

    KnownCode& m_known;
    AddressSpace m_space;
    ProcessMemory m_memory;
    ProcessWords m_words;
    Python m_python;
    const Binary* m_interpreter = nullptr;
    Binary::Symbol m_evaluator; ///< The function that runs Python frames.
    std::set<const AddressSpace::Code*> m_searched;
    std::map<PythonPlace, const StackFrame*> m_places;
    Address m_boardAddress = 0;
    SnapshotBoard::Head m_board;
};

} // namespace warpline
