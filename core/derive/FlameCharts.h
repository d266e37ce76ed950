#pragma once

#include "core/derive/Pass.h"

namespace warpline {

/// For each sampled thread, a bar for each stretch in which a function stays on its stack, without the libraries' inner
/// frames. A bar's signature has the stack in which its function was first seen, and as its subtype 1 if that is the
/// user's own.
extern const PassKind flameChartPass;

} // namespace warpline
