#pragma once

#include "capture/collector/RecordClock.h"
#include "capture/collector/operators/OperatorStacks.h"
#include "core/journal/JournalWriter.h"

#include <pthread.h>

#include <array>
#include <list>

namespace warpline {

/// All of an event that repeats. Only the thread that writes may use the last two.
struct OperatorForm {
    Signature signature; ///< Without ids.
    std::string name;
    bool isSymbol = false; ///< The name is a kernel's mangled one.
    std::vector<Argument> arguments;
    OperatorStacks::Frames stack;
    mutable SignatureId id = 0;
    mutable std::uint64_t generation = 0; ///< Of the journal, when it gave that id.
};

struct LoggedOperator {
    std::shared_ptr<const OperatorForm> form;
    std::uint64_t start = 0; ///< This and the next are CUPTI's timestamps.
    std::uint64_t end = 0;
    std::uint64_t amount = 0;
    std::uint64_t detail = 0;
    std::uint32_t thread = 0;
    std::uint32_t device = 0;
};

/// Carries operators, ranges, tensor memory and the nodes of graphs from the program's threads to the one that writes.
class OperatorLog {
public:
    /// One thread's. When that ends another gets it, with all that it knows, as some programs start threads in each
    /// step.
    class Lane {
    public:
        struct Open {
            const void* identity = nullptr;
            std::uint64_t position = 0; ///< Of Python, when it began.
            LoggedOperator call;
        };

        using Form = std::shared_ptr<const OperatorForm>;

        void add(LoggedOperator logged);
        /// By a hash of all that it holds; null if there is none. It counts no references, since the thread that writes
        /// would take the count's cache line away each time, so it may only be put in `open` and be added.
        Form findForm(std::uint64_t key);
        void keepForm(std::uint64_t key, Form form) { m_forms[key] = std::move(form); }
        /// Shapes that change at every step make ever new forms.
        void forgetIfFull();

        std::uint32_t thread = 0;
        std::vector<Open> open;
        std::unordered_map<std::uint64_t, OperatorStacks::Frames> stacks;
        OperatorStacks::KnownFrames frames;

    private:
        friend OperatorLog;

        using Forms = std::unordered_map<std::uint64_t, Form>;

        Forms m_forms;
        std::array<std::pair<std::uint64_t, const OperatorForm*>, 16384> m_recentForms{}; ///< By the key's low bits.
        std::atomic<bool> m_isTaken = true;
        std::mutex m_mutex;
        std::vector<LoggedOperator> m_ended;
        std::vector<std::shared_ptr<const Forms>> m_forgotten; ///< Kept until those have been written.
        std::uint64_t m_dropped = 0;
    };

    OperatorLog();

    /// The calling thread's.
    Lane& lane();
    /// On one thread.
    void writeDown(JournalWriter& journal, const RecordClock& clock);

private:
    pthread_key_t m_key = 0;
    std::mutex m_mutex;
    std::list<Lane> m_lanes;
    std::vector<LoggedOperator> m_writing;
};

} // namespace warpline
