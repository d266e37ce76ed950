#pragma once

#include "capture/collector/CallLog.h"
#include "capture/collector/CallTable.h"
#include "capture/collector/Cupti.h"
#include "capture/collector/PythonStack.h"

#include <map>

namespace warpline {

/// Records API calls from CUPTI's callbacks. That costs a fraction of what CUPTI's own records of calls and of
/// synchronisation do, and also tells where a call was made and which ones have not returned.
class CallWatcher {
public:
    CallWatcher(const Cupti& cupti, const CallTable& calls) : m_cupti(cupti), m_calls(calls) {}

    /// Asks for the callbacks of all calls that are kept.
    void enable(CUpti_SubscriberHandle subscriber) const;

    // On the program's threads. A call that is left without having been entered is ignored.
    void onEnter(CallId id, const CUpti_CallbackData& data);
    /// Whether it was one that is recorded.
    bool onLeave(CallId id, const CUpti_CallbackData& data);
    /// Whether this thread is in a call that queues work. Safe in a signal handler.
    bool isLaunching() const;

    /// On the thread that writes: as the log's, but with stacks as they are stored.
    void read(const CallLog::Visit& visit);
    void forEachOpen(const CallLog::Visit& visit);
    void restart() { m_log.restart(); }
    /// Return addresses as a stack is stored. Valid until the next call.
    std::string_view describe(std::string_view addresses);
    /// Held while the list of libraries is read. A child that is forked meanwhile could never load one.
    std::timed_mutex& libraryMutex() { return m_libraryMutex; }
    std::uint64_t takeDropped() { return m_log.takeDropped(); }

private:
    std::uint64_t now() const;
    void logWithStack(CallLog::Lane& lane, LoggedCall& call) const;
    void noteHandles(LoggedCall& call, const CallFacts& facts, const CUpti_CallbackData& data) const;
    CallLog::Visit describing(const CallLog::Visit& visit);

    const Cupti& m_cupti;
    const CallTable& m_calls;
    PythonStack m_python;
    CallLog m_log;
    std::timed_mutex m_libraryMutex;
    std::map<std::string, std::string, std::less<>> m_described; ///< By return addresses.
};

} // namespace warpline
