#include "capture/collector/Gatekeeper.h"

#include "capture/collector/Snapshots.h"

#include <algorithm>
#include <utility>

namespace warpline {
namespace {

constexpr unsigned bitOf(Gatekeeper::Bar bar)
{
    return 1U << static_cast<unsigned>(bar);
}

std::vector<CUpti_ActivityKind> kindsFor(const CaptureSettings& settings)
{
    const CaptureSwitches& switches = settings.switches;
    std::vector kinds{CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                      CUPTI_ACTIVITY_KIND_MEMSET};
    if (switches.wholeGraphs)
        kinds.push_back(CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
    if (switches.nvtx && !settings.isArmed)
        kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_MARKER, CUPTI_ACTIVITY_KIND_MARKER_DATA});
    if (switches.allocations)
        kinds.push_back(CUPTI_ACTIVITY_KIND_MEMORY2);
    return kinds;
}

} // namespace

Gatekeeper::Gatekeeper(const Cupti& cupti, const CaptureSettings& settings)
    : m_cupti(cupti),
      m_bars((settings.opensAt > unixNow() ? bitOf(Bar::Delay) : 0) |
             (settings.gate == Gate::ClosedAtFirst ? bitOf(Bar::ProfilerApi) : 0) |
             (settings.nvtxRange.empty() ? 0 : bitOf(Bar::NvtxRange)))
{
    for (const CUpti_ActivityKind kind : kindsFor(settings))
        m_kinds.emplace_back(kind, false);
    // These runs do not see the calls that would tell when copies between GPUs become possible.
    m_hasPeerCopies = settings.isArmed || !settings.switches.apiCalls;
    if (m_hasPeerCopies)
        m_kinds.emplace_back(CUPTI_ACTIVITY_KIND_MEMCPY2, false);
    if (cupti.loaded.version < Cupti::stopsKernelTracingSafely)
        m_paused.emplace();
}

void Gatekeeper::begin()
{
    std::unique_lock lock(m_mutex);
    m_bars &= ~bitOf(Bar::End);
    m_hasOpened = false;
    apply(lock);
}

void Gatekeeper::set(Bar bar, bool shuts)
{
    std::unique_lock lock(m_mutex);
    m_bars = shuts ? m_bars | bitOf(bar) : m_bars & ~bitOf(bar);
    apply(lock);
}

void Gatekeeper::add(CUpti_ActivityKind kind)
{
    std::unique_lock lock(m_mutex);
    if (std::ranges::none_of(m_kinds, [&](const auto& each) { return each.first == kind; }))
        m_kinds.emplace_back(kind, false);
    apply(lock);
}

void Gatekeeper::addPeerCopies()
{
    if (m_hasPeerCopies)
        return;
    add(CUPTI_ACTIVITY_KIND_MEMCPY2);
    m_hasPeerCopies = true; // Only now, so that a thread that comes meanwhile waits for the records too.
}

bool Gatekeeper::wants(CUpti_ActivityKind kind, bool isEnabled) const
{
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && m_paused && isEnabled)
        return true;
    if (kind != CUPTI_ACTIVITY_KIND_MARKER && kind != CUPTI_ACTIVITY_KIND_MARKER_DATA)
        return m_bars == 0;
    // A range that is open during a pause must still get its end, and the one that opens the gate its start.
    return (m_bars & bitOf(Bar::End)) == 0 && (m_hasOpened || (m_bars & ~bitOf(Bar::NvtxRange)) == 0);
}

void Gatekeeper::apply(std::unique_lock<std::mutex>& lock)
{
    snapshots::setRecording(m_bars == 0);
    if (m_bars != 0 && m_isOpen && !m_shutAt)
        m_shutAt = m_cupti.clock.now();
    // No lock is held while CUPTI is called: it may be waiting for a thread that is in one of our callbacks. So the
    // first thread to come does the work for all.
    if (std::exchange(m_isApplying, true)) {
        m_isOpen = m_isOpen && m_bars == 0;
        // What this thread launches next is wanted too.
        m_applied.wait_for(lock, std::chrono::milliseconds(200), [&] { return !m_isApplying || m_bars != 0; });
        return;
    }
    CUptiResult failure = CUPTI_SUCCESS;
    const auto isAmiss = [&](const auto& each) { return each.second != wants(each.first, each.second); };
    for (auto next = m_kinds.end(); (next = std::ranges::find_if(m_kinds, isAmiss)) != m_kinds.end();) {
        next->second = !next->second;
        const auto [kind, enables] = *next;
        lock.unlock();
        if (const CUptiResult result = enables ? m_cupti.enable(kind) : m_cupti.disable(kind);
            enables && result != CUPTI_SUCCESS)
            failure = result;
        lock.lock();
    }
    m_isApplying = false;
    // It shuts only now, so that what other threads have launched meanwhile has its calls.
    m_isOpen = m_bars == 0;
    if (m_isOpen) {
        if (const std::optional<Time> shutAt = std::exchange(m_shutAt, {}); m_hasOpened.exchange(true) && shutAt)
            m_pauses.push_back({*shutAt, m_cupti.clock.now()});
    }
    m_applied.notify_all();
    m_cupti.check(failure, "record all that was asked for");
}

std::vector<TimeRange> Gatekeeper::takePauses()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_pauses, {});
}

} // namespace warpline
