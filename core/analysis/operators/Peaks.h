#pragma once

#include "core/analysis/operators/Inputs.h"
#include "core/model/Catalog.h"

namespace warpline {

/// In FLOP/s for dense matrix products, on tensor cores where the precision has them; 0 if it is not known.
double peakFlopsOf(const Device& device, NumberType precision);
/// In bytes a second; 0 if it is not known.
double peakBandwidthOf(const Device& device);

} // namespace warpline
