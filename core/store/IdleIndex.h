#pragma once

// What the index keeps from joining work to its launches, beside the Idle and Queue depth views.

#include "core/model/Event.h"

#include <vector>

namespace warpline {

/// The gaps of one GPU that share a signature.
struct GapSpot {
    Signature signature;
    std::uint64_t count = 0;
    Time time = 0;
    Time avoidable = 0; ///< The sum of their amounts.
    Event longest;
};

/// Sums over the launches of one kernel whose call is known. Nodes of graphs have no call of their own, and are left
/// out.
struct KernelLaunches {
    StringId name = 0;
    std::uint64_t count = 0;
    Time cost = 0;
    Time latency = 0;
    Time duration = 0;
    std::uint64_t shorterThanCost = 0;
};

/// How many of those launches have a cost, a latency and a duration in one bin.
struct LaunchBin {
    static constexpr int perOctave = 8; ///< Bin n begins at 2^(n / perOctave) nanoseconds.

    std::uint64_t cost = 0;
    std::uint64_t latency = 0;
    std::uint64_t duration = 0;
};

struct IdleIndex {
    std::vector<GapSpot> spots; ///< By signature id, from the one after firstDerivedSignature.
    std::vector<KernelLaunches> kernels;
    std::vector<LaunchBin> bins;
};

} // namespace warpline
