#pragma once

// Shares the bytes of a GPU's samples out among its work.

#include "core/model/Event.h"

#include <array>
#include <vector>

namespace warpline {

struct DramSample {
    TimeRange range;
    std::array<double, 2> bytes{}; ///< Read and written.
};

struct WorkPiece {
    Event event;
    std::array<double, 2> bytes{};
    Time sampled = 0;    ///< How much of it lies in samples.
    Time overlapped = 0; ///< By other work.
    Time interval = 0;   ///< Of its samples.
};

/// Both are in order of time, and samples do not overlap. It fills in all of a piece but its event.
void shareSamples(std::vector<WorkPiece>& pieces, std::vector<DramSample> samples);

} // namespace warpline
