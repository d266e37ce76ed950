#pragma once

#include "capture/chip/Refusals.h"

namespace warpline {

/// Of the current context.
Sharing sharingOfGpu();

} // namespace warpline
