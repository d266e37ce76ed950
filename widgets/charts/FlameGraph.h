#pragma once

#include "core/present/host/CallTree.h"
#include "widgets/charts/Chart.h"

namespace warpline {

/// The first level is at the top. The node `focus` has the whole width, below its callers. A box's number is its
/// node's.
Chart flameGraph(std::shared_ptr<const CallTree> tree, std::size_t focus = 0);

} // namespace warpline
