#pragma once

// What a sweep takes from the traces of its runs.

#include "core/analysis/kernel/Formulas.h"
#include "core/store/Trace.h"

namespace warpline {

/// Adds the run's wall time and its launches, without each kernel's first if it has more.
void addRun(Sweep& sweep, SweepStep& step, const Trace& run);

/// The launches whose bytes stand for their kernels': two of each grid and length that a kernel has.
std::vector<Event> typicalLaunches(const Trace& run);
/// What to measure of them.
std::vector<Formula> trafficMetrics();
/// From a run whose launches have those metrics.
void addCountedBytes(SweepStep& step, const Trace& run);

} // namespace warpline
