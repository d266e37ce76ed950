#pragma once

#include "capture/ReplayPlan.h"
#include "capture/replay/LaunchCall.h"
#include "core/base/Error.h"

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace warpline {

/// One process's part in a run that measures launches: it knows them when they come again, and reports on them.
///
/// Like the collector, it must never harm its host. It is never destroyed, and after a failure it lets the program be.
class Replay {
public:
    /// Null if the launcher did not start this process, or if this is not the first call.
    static Replay* start() noexcept;

    const ReplayPlan& plan() const { return m_plan; }
    /// Whether any of the launches may be this process's.
    bool wantsAny() const { return !isOver() && !m_series.empty(); }
    bool wantsNodes() const { return !isOver() && m_wantsNodes; }
    bool wantsKernel(const char* symbol);
    /// Whether GPU code, as it is loaded, may hold one of the kernels.
    bool mayWant(std::string_view cubin) const;

    /// Whether that function of the driver is one for the members below.
    static bool heeds(std::string_view function);
    /// For the entry to a call. Opens and closes the gate.
    void onCall(std::string_view function);
    /// Before a launch, on its thread. Returns its index in the plan if it is to be measured; no other thread then
    /// launches until endLaunch().
    std::optional<std::uint32_t> beginLaunch(const char* symbol, const LaunchCall& call);
    /// For a launch whose name comes only once the driver can no longer be called. The first, after beginLaunch(),
    /// gives its place if it may be wanted. The second is as beginLaunch(), but other threads are not held back.
    std::optional<LaunchPlace> prepareNameless(const LaunchCall& call) const;
    std::optional<std::uint32_t> matchLate(const char* symbol, const LaunchCall& call, const LaunchPlace& place);
    /// For each kernel of a graph that is launched. Returns its index in the plan if it is to be measured.
    std::optional<std::uint32_t> matchNode(const LaunchCall& call, const LaunchPlace& place);
    /// The indices of all wanted nodes that nobody has taken yet, for giving them up.
    std::vector<std::uint32_t> claimNodes();
    /// This thread's next launch is that node.
    static void announce(std::uint32_t index);
    /// After every launch, whether or not beginLaunch() was called.
    void endLaunch();

    const std::string& folder() const { return m_folder; }
    void deliver(const ReplayResult& result);
    /// `why` is in whole sentences.
    void fail(const std::string& why, bool isHopeless = false) noexcept;
    bool isOver() const;

private:
    /// Launches that differ only in their occurrence.
    struct Series {
        LaunchKey key;
        std::uint64_t seen = 0;
        std::map<std::uint64_t, std::uint32_t> wanted; ///< By occurrence.
    };

    explicit Replay(std::string folder);
    /// `placeOfCall` is called only for a kernel of a wanted name.
    std::optional<std::uint32_t> match(const char* symbol, const LaunchCall& call,
                                       const std::function<std::optional<LaunchPlace>()>& placeOfCall,
                                       bool isNode = false);
    /// The mutex is held.
    const std::vector<Series*>& seriesOf(const char* symbol);
    /// Fails if the GPU of that name is of another kind than the one in the trace.
    bool isOnRightGpu(const WantedLaunch& launch, const std::string& name);
    [[noreturn]] static void awaitTheEnd();
    /// Whether this process is the first of the run to ask for that name.
    bool claim(const std::string& name) const;

    std::string m_folder;
    ReplayPlan m_plan;
    int m_pid;
    bool m_wantsNodes = false;
    std::atomic<bool> m_hasFailed = false;
    std::atomic<bool> m_isGateOpen;
    std::size_t m_done = 0; ///< The launches before this one are known to have their results, from any process.
    std::shared_mutex m_launching;

    std::mutex m_mutex;
    std::multimap<std::string, Series> m_series; ///< By LaunchKey::name.
    std::map<std::string, std::vector<Series*>, std::less<>> m_bySymbol;
};

} // namespace warpline
