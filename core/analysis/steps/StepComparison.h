#pragma once

// Steady step against steady step.

#include "core/base/Progress.h"
#include "core/derive/steps/Loops.h"
#include "core/model/Gap.h"

namespace warpline {

/// Step is the whole step, its busy time, and its idle time by cause.
enum class StepGrouping : std::uint8_t { Kernel, Operator, Range, Step };

/// What one thing takes of a step in one trace.
struct StepShare {
    double time = 0;
    double calls = 0;
    double variance = 0;            ///< Of `time` as an estimate.
    std::vector<std::string> names; ///< Several where kernels were fused or split.
    std::optional<Event> example;
};

struct StepChange {
    enum class Part : std::uint8_t { Named, Whole, Busy, Idle };

    Part part = Part::Named;
    EventKind kind = EventKind::Unknown; ///< Of what is named.
    GapCause cause = GapCause::Unknown;  ///< Of idle time.
    std::array<StepShare, 2> sides;      ///< Before and after.

    double change() const { return sides[1].time - sides[0].time; }
    /// Three standard errors of the change, from how the steps of each run differ among themselves.
    double noise() const;
};

struct StepComparison {
    std::array<std::uint64_t, 2> steps{}; ///< How many were compared.
    std::array<TimeRange, 2> typical;
    StepChange whole;                ///< Of the typical steps. All others are of means.
    std::vector<StepChange> changes; ///< The largest first.
    /// The work of the two typical steps, in order, and the pairs of indices that are the same work.
    std::array<std::vector<Event>, 2> work;
    std::vector<std::pair<std::size_t, std::size_t>> matches;

    bool hasGrownBy(double percent) const;
};

/// Of up to a thousand steady steps of each main loop. Throws if either trace has none.
StepComparison compareSteps(const Trace& before, const Trace& after, StepGrouping by, const Progress& progress = {});

/// The same for one kernel in the files of all tools, but for its spaces.
std::string commonNameOf(const Trace& trace, const Signature& signature);
/// Demanglers differ in them: `f(float *, A<B<int>>)` is `f(float*, A<B<int> >)`.
std::string withoutSpaces(std::string name);

} // namespace warpline
