#pragma once

#include "capture/launcher/Diagnosis.h"

namespace warpline {

/// Launches an empty kernel many times on the first visible GPU. Returns the median of several batches' mean
/// nanoseconds in the call.
double measureEmptyLaunch();

/// Has `warpline launch-probe` measure that by itself, and then under the collector. It takes a few seconds.
Check checkLaunchCost();

} // namespace warpline
