#pragma once

#include "core/analysis/host/Blame.h"
#include "core/analysis/ranks/JobTimes.h"

namespace warpline {

/// What a late rank did while a usual one waited. Its times are sums over the stretches that were compared.
struct LateReason {
    enum class Kind : std::uint8_t { Unknown, Host, MoreWork, SlowerKernels, Throttling, Copies, SharedGpu };

    Kind kind = Kind::Unknown;
    std::uint64_t stretches = 0;
    Time own = 0; ///< The idle time for Kind::Host, and otherwise that of such work.
    Time usual = 0;
    /// The range, operator or piece of work that has most of the difference, if one has.
    std::string name;
    std::optional<HostBlame> blame; ///< Its ids are those of the trace of `rank`.
    RankIndex rank = 0;
    std::uint64_t launches = 0;
    std::uint64_t usualLaunches = 0;
    std::uint64_t throttleReasons = 0;
    double clock = 0; ///< In MHz; 0 if it is not known.
    double usualClock = 0;
};

/// A stretch of a late rank, and the same of one that waited for it.
struct LateStretch {
    RankIndex rank = 0;
    TimeRange range;
    RankIndex usual = 0;
    TimeRange usualRange;
    Time wait = 0; ///< That one's, as far as it is exposed.
};

/// It reads the events of those stretches. Samples are taken from those of the first's rank.
LateReason reasonFor(const Trace& trace, std::span<const LateStretch> stretches, const Progress& progress);

struct Stragglers {
    /// Those that are late again and again, the latest first. Empty if the ranks take turns.
    std::vector<RankIndex> ranks;
    std::uint64_t steps = 0;          ///< The steady ones; 0 if there are none.
    std::uint64_t lateSteps = 0;      ///< In which one of those ranks is the latest, by 3% or more.
    std::size_t latestRanks = 0;      ///< How many ranks are the latest in some step.
    Time time = 0;                    ///< Of those steps, or else of the run.
    Time waited = 0;                  ///< The median rank's exposed wait.
    Time saving = 0;                  ///< The part of that which those ranks cause.
    CollectiveMember example;         ///< A long wait for them.
    std::vector<LateStretch> telling; ///< Some that have most of the lateness.
};

/// Nothing if the ranks wait for under 3% of their time.
std::optional<Stragglers> stragglersOf(const Job& job, const JobTimes& times);

/// The latest first, in the steady steps if there are any.
std::vector<RankIndex> ranksByLateness(const JobTimes& times);

} // namespace warpline
