#pragma once

#include "capture/chip/Chip.h"

namespace warpline {

struct SampledCounters {
    std::vector<std::string> names;
    std::vector<Sampled> quantities; ///< One for each name.
    Chip::Image configuration;
};

/// As many quantities as the chip can count at once, DRAM's first. Throws if it cannot count those.
SampledCounters countersToSample(Chip& chip);

} // namespace warpline
