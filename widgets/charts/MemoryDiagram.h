#pragma once

#include "widgets/charts/Axes.h"

namespace warpline {

struct MemoryPanel;

/// A box for each level of memory, filled as far as it is used, and arrows with the traffic between them.
void drawMemory(const Canvas& canvas, Axes& axes, const MemoryPanel& panel);

} // namespace warpline
