#pragma once

#include "core/analysis/findings/Tally.h"
#include "core/analysis/operators/Costs.h"
#include "core/query/OperatorTracker.h"

namespace warpline {

struct OperatorFigures {
    std::uint64_t calls = 0;
    std::uint64_t runs = 0; ///< How often it had work on a GPU, which in a graph is at each replay.
    Time cpu = 0;
    Time ownCpu = 0; ///< Without its children's.
    Time gpu = 0;    ///< Of the work that it launched itself.
    Time totalGpu = 0;
};

/// The calls of one process with the same name, inputs, stack and pass. For work outside any operator, they are launch
/// calls.
struct OperatorSum {
    SignatureId signature = 0;
    StackId stack = 0;
    TrainingPass pass = TrainingPass::None;
    bool isEntry = false;    ///< No operator around it has the same stack and pass.
    bool isInCosted = false; ///< One around it has a cost, which includes its own.
    Time uncounted = 0;      ///< Of its own work whose FLOPs would count, but the trace does not tell them.
    OperatorFigures all;
    OperatorFigures steady;
    std::uint64_t steps = 0;          ///< Those that `steady` is of.
    Event example;                    ///< The longest work of it and its children, or without any a call.
    std::optional<OperatorCost> cost; ///< Of one run; nothing if it is not known, or none ran kernels.
    double peakFlops = 0;             ///< This and the next are of the GPU of `example`; 0 if not known.
    double peakBandwidth = 0;

    double perStep(auto figure) const
    {
        return steps == 0 ? 0 : static_cast<double>(figure) / static_cast<double>(steps);
    }
};

/// Elementwise operators that follow each other in one function, on as many elements, in the steady steps.
struct ElementwiseChains {
    StackId site = 0; ///< Where the costliest begins.
    Tally kernels;
    std::uint64_t chains = 0;
    Time saving = 0;             ///< If each chain took only as long as its longest kernel.
    std::vector<StringId> names; ///< Of the operators of the costliest.
};

struct OperatorTimes {
    std::vector<OperatorSum> sums;
    std::vector<ElementwiseChains> chains;
    Time gpu = 0;          ///< Of all work.
    Time withOperator = 0; ///< This and the next are parts of that.
    Time withLine = 0;
    /// Of products, convolutions and attention in a steady step of the main loop.
    double stepFlops = 0;    ///< 0 if a twentieth of their time is in operators that lack a cost.
    double countedShare = 0; ///< Theirs, of the GPU's time.
    Time uncounted = 0;      ///< The time of those that lack a cost, if that is why `stepFlops` is 0.
    /// The share of that step which they would take at its GPUs' peak; nothing if that is not known.
    std::optional<double> utilization;
};

/// Of the calls and the work that start in the trace's scope. It walks both once.
OperatorTimes operatorTimesOf(const Trace& trace, const Progress& progress = {});

/// Either pointer may be null.
using VisitLaunched = std::function<void(const Event& work, const OperatorCall* launcher, const Event* call)>;

/// Visits the work that starts in `range`, in order, with its operator and its launch call.
void forEachLaunched(const Trace& trace, TimeRange range, OperatorTracker& tracker, const VisitLaunched& visit,
                     const Progress& progress = {});

} // namespace warpline
