#pragma once

#include "core/analysis/host/HostWaits.h"

namespace warpline {

/// A function, and the state and line that have most of its time.
struct HostSpot {
    StackId site = 0; ///< 0 if the time is spread over many functions, or has no stacks.
    Event sample;     ///< The one that shows it best.
    ThreadState state = ThreadState::Unknown;
    HostActivity activity = HostActivity::Other;
    Time time = 0;
    std::array<Time, threadStates.size()> byState{};
};

/// One thing that a GPU waited for on the host.
struct HostBlame : HostSpot {
    std::optional<HostSpot> awaited; ///< What the threads did that it waited for, if that has half of its time.
    Event gap;                       ///< The one that has most of it.
    Time allAwaited = 0;             ///< The time of those threads, of which `awaited` is a part.
};

/// Sums the samples of gaps.
class HostTally {
public:
    enum class InCuda : bool { LeftOut, Counted };

    /// Where a gap is known to be host code, samples inside CUDA calls only reach into it from before or after.
    void addGap(const Trace& trace, HostWaits& waits, const Event& gap, const Event& call, InCuda inCuda);
    /// Unless it is too short for samples to tell of, they cover under half of it, or it is not its launching thread's
    /// doing.
    void addIfTelling(const Trace& trace, HostWaits& waits, const Event& gap);
    void add(const HostTally& other);

    /// With what was left out, and without.
    Time sampled() const { return m_sampled; }
    Time counted() const;

    /// The functions that each have a quarter of the time, the largest first. A function has the time of those that it
    /// calls, unless they are in the list themselves. Collecting garbage, compiling, and waiting for the GIL or a core
    /// happen in any function, so each is one entry, with the innermost function that has half of it.
    std::vector<HostBlame> blame(const Trace& trace, HostStacks& stacks) const;

    /// Of the samples with one signature.
    struct Entry {
        SampleShare longest;
        Event gap;
        Time time = 0;
        Time withAwaited = 0;

        void add(const Entry& other);
    };
    using Entries = std::map<SignatureId, Entry>;
    using Awaited = std::map<SignatureId, Entries>; ///< By the signature of the sample that waits.

private:
    Entries m_entries;
    Awaited m_awaited;
    Time m_sampled = 0;
};

/// Empty where samples do not tell.
std::vector<HostBlame> blameForGap(const Trace& trace, HostWaits& waits, const Event& gap);

} // namespace warpline
