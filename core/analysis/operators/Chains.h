#pragma once

#include "core/analysis/operators/OperatorTimes.h"

namespace warpline {

/// Finds ElementwiseChains. The trace does not tell that one's result is the next one's input; their size suggests it.
class ChainFinder {
public:
    explicit ChainFinder(const Trace& trace) : m_trace(trace), m_stacks(trace) {}

    /// In order. `cost` is that of its launcher; both may be null.
    void add(const Event& work, const OperatorCall* launcher, const OperatorCost* cost);
    std::vector<ElementwiseChains> finish();

private:
    struct Chain {
        std::uint32_t function = 0;
        StackId site = 0;
        double elements = 0;
        Tally kernels;
        std::vector<StringId> names;
        StringId lastComputing = 0;
        bool isMixed = false; ///< Two kinds of arithmetic are in it.
    };

    void end(Chain& chain);

    const Trace& m_trace;
    HostStacks m_stacks;
    std::map<TrackId, Chain> m_open;
    /// By stream and function, with the time of the costliest.
    std::map<std::pair<TrackId, std::uint32_t>, std::pair<ElementwiseChains, Time>> m_found;
};

} // namespace warpline
