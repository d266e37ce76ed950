#pragma once

#include "core/analysis/findings/Faults.h"
#include "core/analysis/path/Simulation.h"

namespace warpline {

/// Replays the steps around the typical one with the remedies of faults.
class Predictor {
public:
    explicit Predictor(const Trace& trace) : m_trace(trace) {}

    /// What mending them all saves in a step, on average. Nothing if one of them cannot be replayed.
    std::optional<Time> savingOf(std::span<const Fault> faults, const Progress& progress);

private:
    const Trace& m_trace;
    std::optional<Simulation> m_simulation;
};

} // namespace warpline
