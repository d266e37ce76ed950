#pragma once

#include "core/analysis/steps/StepComparison.h"
#include "core/present/tables/Table.h"

namespace warpline {

/// As `diff --by` takes them, in the order of StepGrouping.
constexpr std::array<std::string_view, 4> stepGroupingKeys{"kernel", "operator", "range", "step"};

/// The whole step, and then the changes.
Table stepChangesTable(const StepComparison& comparison, StepGrouping by);

/// A sentence for each way in which the machines of two runs are known to differ.
std::vector<std::string> differencesOfMachines(const Trace& before, const Trace& after);

/// How the typical step has changed, and what has changed most with it.
std::string sentenceOn(const StepComparison& comparison);

} // namespace warpline
