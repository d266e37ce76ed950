#pragma once

#include "capture/CaptureSettings.h"
#include "capture/collector/Cupti.h"
#include "capture/collector/PausedLaunches.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace warpline {

/// Starts and stops the records of activity, so that only the wanted parts of a run are recorded. Those that describe
/// devices, streams and names go on. Safe to use from several threads.
///
/// Before CUDA 13.0 update 1, CUPTI deadlocks if the tracing of kernels is stopped while another thread launches one.
/// So there it is never stopped, and the kernels that were launched during a pause are told by their correlation ids.
class Gatekeeper {
public:
    /// The gate is open while none of these holds it shut.
    enum class Bar : std::uint8_t { Delay, ProfilerApi, NvtxRange, End };

    Gatekeeper(const Cupti& cupti, const CaptureSettings& settings);

    /// Enables what is to be recorded from the start, of the run or of a part that is triggered.
    void begin();
    void set(Bar bar, bool shuts);
    /// Has a further kind recorded. Adding one twice does no harm.
    void add(CUpti_ActivityKind kind);
    /// For when the program may be about to copy between GPUs. Once those records have been enabled, CUPTI takes 0.2 µs
    /// longer for each node of every graph that is launched.
    void addPeerCopies();

    /// Whether admitCall() must hear of every launch.
    bool watchesLaunches() const { return m_paused.has_value(); }
    /// At the entry to a call: whether the gate is open for it.
    bool admitCall(std::uint32_t correlation)
    {
        const bool isAdmitted = isOpen();
        if (m_paused)
            m_paused->note(correlation, !isAdmitted);
        return isAdmitted;
    }
    bool admits(const CUpti_Activity& record) const
    {
        return !m_paused || record.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
               !m_paused->contains(reinterpret_cast<const CUpti_ActivityKernel9&>(record).correlationId);
    }

    bool isOpen() const { return m_isOpen.load(std::memory_order_relaxed); }
    bool hasOpened() const { return m_hasOpened; }
    /// Those that have ended since the last call.
    std::vector<TimeRange> takePauses();

private:
    void apply(std::unique_lock<std::mutex>& lock);
    bool wants(CUpti_ActivityKind kind, bool isEnabled) const;

    const Cupti& m_cupti;
    std::mutex m_mutex;
    unsigned m_bars = 0;
    std::vector<std::pair<CUpti_ActivityKind, bool>> m_kinds; ///< And whether each is enabled.
    bool m_isApplying = false;
    std::condition_variable m_applied;
    std::atomic<bool> m_isOpen = false;
    std::atomic<bool> m_hasOpened = false;
    std::atomic<bool> m_hasPeerCopies = false;
    std::optional<Time> m_shutAt; ///< Until it opens again.
    std::vector<TimeRange> m_pauses;
    std::optional<PausedLaunches> m_paused;
};

} // namespace warpline
