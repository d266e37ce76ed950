#pragma once

#include "core/model/HostSample.h"
#include "core/query/EventWindow.h"
#include "core/query/HostStacks.h"

#include <map>

namespace warpline {

/// A host sample, and how much of it counts.
struct SampleShare {
    Event sample;
    Time time = 0;
};

/// Tells what a GPU waited for on the host: what the launching thread did, and while that was blocked, what the threads
/// did that it waited for. Those are known only for the GIL. Otherwise they are taken to be the threads of its process
/// and of its descendants that were at work for a good part of that time. Cheapest when asked in order of time.
class HostWaits {
public:
    using Visit = std::function<void(const SampleShare& own, std::span<const SampleShare> awaited)>;

    explicit HostWaits(const Trace& trace);

    bool isEmpty() const { return m_threads.empty(); }
    HostStacks& stacks() { return m_stacks; }

    /// The part of a gap for which the thread of its launch call answers; empty if the call had returned.
    static TimeRange partBefore(const Event& call, TimeRange gap)
    {
        return {gap.start, std::clamp(call.end, gap.start, gap.end)};
    }

    /// For each sample of that call's thread within `range`.
    void forEachSample(const Event& call, TimeRange range, const Visit& visit);

private:
    using ThreadKey = std::tuple<std::string, std::uint32_t, std::uint64_t>; ///< Host, pid and thread.

    ThreadKey keyOf(const Track& track) const;
    EventWindow& familyOf(std::uint32_t process);
    std::vector<SampleShare> awaitedBy(const Event& blocked, TimeRange range);
    bool mayBeAwaited(const Event& sample, TimeRange wait);
    bool isBlockedInStep(const Event& sample, TimeRange wait) const;

    const Trace& m_trace;
    HostStacks m_stacks;
    std::map<ThreadKey, std::vector<TrackId>> m_threads;
    std::map<TrackId, EventWindow> m_windows;        ///< By the track of calls.
    std::map<std::uint32_t, EventWindow> m_families; ///< By process.
};

} // namespace warpline
