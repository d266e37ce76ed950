#pragma once

// What could be changed in a program, as figures. present/findings/ puts them into words.

#include "core/analysis/findings/Stalls.h"
#include "core/analysis/findings/Tally.h"
#include "core/analysis/host/Blame.h"
#include "core/analysis/kernel/KernelFaults.h"
#include "core/analysis/operators/OperatorTimes.h"
#include "core/analysis/operators/TensorPeaks.h"
#include "core/analysis/ranks/CollectiveTotals.h"
#include "core/analysis/ranks/Hangs.h"
#include "core/analysis/ranks/Stragglers.h"
#include "core/analysis/run/Program.h"
#include "core/analysis/steps/RunPhases.h"
#include "core/base/Progress.h"

#include <variant>

namespace warpline {
namespace fault {

/// The gaps after one blocking call at one call site. The longest has both in its signature.
struct BlockingCall {
    Tally gaps; ///< Its count is that of the waits.
    bool isCopy = false;
    StackId operatorStack = 0; ///< Of the operator that makes the call, if the trace has one.
    StringId hiddenIn = 0;     ///< The name of that operator, unless waiting is plainly what it is for.
};

struct SlowLaunches {
    Tally gaps;
};

struct LaunchBound {
    Tally gaps;
    Tally kernels; ///< Of the same phase.
};

/// Work that was launched long before it started, for no reason that the trace shows.
struct LateStarts {
    Tally gaps;
};

struct Allocation {
    Tally gaps;
    bool isLoop = false;
};

struct HostCode {
    Tally gaps;
    std::string culprit; ///< The range or operator that has most of their time, if any.
    Time culpritTime = 0;
};

/// Host code that samples name.
struct HostFunction {
    HostBlame blame;
    Tally gaps; ///< All that host code fills.
};

/// Steady steps that are slower while the card holds its clock down.
struct Throttling {
    std::uint64_t steps = 0;
    std::uint64_t reasons = 0;
    double clock = 0; ///< This and the next are means over those steps, and the last two over the ones at full speed.
    double busy = 0;
    double fullClock = 0;
    double fullBusy = 0;
};

struct SlowCalls {
    Tally gaps;
    Time culpritTime = 0;
    bool culpritWaits = false; ///< For a GPU, which cannot be this one.
};

struct ProfilerCost {
    Tally gaps;
};

struct ModuleLoad {
    Tally gaps;
};

/// What all faults of copies between host and device have.
struct CopyCost {
    Tally copies;
    Time exposed = 0;    ///< All copying on the GPU that no kernel hides.
    Time gapsBefore = 0; ///< Their share of the gaps in which copies are prepared.
};

struct PageableCopies : CopyCost {
    double bestRate = 0; ///< In bytes a second.
    int assumedPcie = 0; ///< The generation, if the trace does not name the link.
    Time atBestRate = 0;
};

struct SmallCopies : CopyCost {};

struct UnhiddenCopies : CopyCost {
    Time copying = 0; ///< These are of all work in the phase.
    Time computing = 0;
    Time overlap = 0;
    bool isPinned = false;
    bool hasOwnStream = false;
};

/// Steps that copy for longer than they compute.
struct CopyBound : CopyCost {
    Time computing = 0;
    std::uint64_t uploadedBytes = 0;
    bool isRoundTrip = false; ///< About as much goes each way.
};

struct UnifiedMemory {
    Tally migrations;
    Tally faults;
    bool goesBack = false; ///< The CPU takes much of it back.
};

/// Kernels whose names tell that a faster way was not taken.
struct TellingKernels {
    Tally kernels;
    double share = 1; ///< How much of their time could be saved.
    std::function<bool(std::string_view name)> isAmong;
};

struct Fp32Products : TellingKernels {
    bool hasTf32 = true; ///< Older tensor cores take only half precision.
    bool hasConvolutions = false;
};

struct LayoutTransposes : TellingKernels {};

struct UnfusedOptimizer : TellingKernels {};

struct SmallGrids {
    std::uint64_t launches = 0;
    Time time = 0;
    std::uint32_t multiprocessors = 0;
    Time concurrent = 0; ///< In which kernels run side by side.
    std::vector<SignatureId> signatures;
};

/// What the counters of one launch show, taken for all launches of that kernel with the same configuration.
struct InKernel : KernelFault {
    Event measured;
    Tally launches;
    bool isOwn = true;                   ///< The user can change its code.
    std::vector<SignatureId> signatures; ///< One for each grid and block that has this fault at this line.
};

struct DefaultStream {
    std::uint64_t turns = 0;
    std::uint64_t blockingStreams = 0;
    Time besideBusiest = 0; ///< The busy time, less the busiest stream's.
    Time roomy = 0;         ///< Of copies, and of kernels that leave multiprocessors free.
};

/// Matrix products that are far below what the GPU can do.
struct SlowProduct {
    enum class Reason : std::uint8_t { DoublePrecision, Alignment, SmallSize };

    Reason reason = Reason::Alignment;
    OperatorSum sum;          ///< The costliest of those that are slow for this reason.
    double oddSize = 0;       ///< The dimension that is not aligned.
    double reachableRate = 0; ///< In FLOP/s, as the saving takes it.
};

struct UnfusedElementwise : ElementwiseChains {};

struct OutOfMemory : TensorPeak {};

struct FailedCalls {
    std::uint64_t all = 0;
    std::uint64_t likeExample = 0;
};

struct LateRanks : Stragglers {
    LateReason reason;
};

/// Without the waits that are known.
struct ExposedCommunication {
    RankIndex rank = 0; ///< The one that has most.
    RankTimes usual;    ///< In a step, or else in all.
    bool knowsWaits = false;
    std::vector<CollectiveTotal> costliest; ///< A few, by their exposed transfer.
};

struct StuckRanks : Hang {};

struct Stalled : Stall {
    std::optional<HostBlame> blame;
};

} // namespace fault

struct Fault {
    std::variant<fault::BlockingCall, fault::SlowLaunches, fault::LaunchBound, fault::Allocation, fault::HostCode,
                 fault::SlowCalls, fault::ProfilerCost, fault::ModuleLoad, fault::PageableCopies, fault::SmallCopies,
                 fault::UnhiddenCopies, fault::SmallGrids, fault::DefaultStream, fault::FailedCalls, fault::LateStarts,
                 fault::CopyBound, fault::UnifiedMemory, fault::Fp32Products, fault::LayoutTransposes,
                 fault::UnfusedOptimizer, fault::HostFunction, fault::Throttling, fault::SlowProduct,
                 fault::UnfusedElementwise, fault::OutOfMemory, fault::LateRanks, fault::ExposedCommunication,
                 fault::StuckRanks, fault::InKernel, fault::Stalled>
        facts;
    Time saving = 0;     ///< An upper bound. Those of several faults may overlap.
    Event example;       ///< An event or a gap that shows it.
    std::string subject; ///< What tells it from others of its kind on one GPU, if there can be any. Never shown.
    Phase phase = Phase::Rest;
    std::optional<std::uint32_t> gpu;
    std::uint64_t steps = 0; ///< The steady steps that the saving is spread over; 0 outside the loop.
    Time stepsTime = 0;      ///< Their sum.
    /// What a replay without it saves in a step, on average. Nothing where its remedy cannot be replayed.
    std::optional<Time> predicted;
    /// For one of several waits, the same without them all. Each hides a part of what the others cost.
    std::optional<Time> withOtherWaits;

    bool isStartUp() const { return phase == Phase::StartUp; }
    /// Of all those steps: as predicted, or else at most.
    Time likelySaving() const { return predicted ? *predicted * static_cast<Time>(steps) : saving; }
    /// Nothing is to be changed in the program for it.
    bool isProfilers() const { return std::holds_alternative<fault::ProfilerCost>(facts); }
};

/// Where the time of the steady state goes on the GPU of the first fault, or else on the busiest.
struct SteadyState {
    std::uint64_t steps = 0; ///< 0 if there is no loop.
    Time length = 0;
    Time busy = 0;
    std::uint64_t oneOffSteps = 0; ///< Those that all this leaves out.
    Time kernelTime = 0;
    Time communicating = 0;    ///< Of that. It may be waiting for other GPUs.
    bool isNegligible = false; ///< There is no loop, and it is so little of the run that it was not judged.
    std::vector<std::pair<std::string_view, Time>> costliest; ///< A few kernels, by their bare names.
    std::vector<Event> analysed;                              ///< A measured launch of each of those that has one.
};

struct Faults {
    /// A fault must be able to save this share of a step, or without a loop of the time from first to last work.
    static constexpr Time barPercent = 3;
    /// Outside the steps of a program that has a loop, or only once in them, this share of the steady state.
    static constexpr Time restBarPercent = 10;
    /// In start-up, this share of the run.
    static constexpr Time startUpBarPercent = 5;

    /// Running out of memory, a hang, a stall, failed calls, then the loop's by their share of a step, those of the
    /// rest, the profiler's, and start-up's.
    std::vector<Fault> all;
    Program program;
    SteadyState steady;
    /// What the first three save in a step together, if there are several and all can be replayed.
    std::optional<Time> together;
    std::size_t togetherCount = 0;
    bool lacksRecords = false; ///< So idle time was not judged.
};

/// Walks all work and all gaps once.
Faults faultsOf(const Trace& trace, const Progress& progress = {});

} // namespace warpline
