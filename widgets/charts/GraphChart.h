#pragma once

#include "widgets/charts/Chart.h"

namespace warpline {

struct LaunchedGraph;
struct OpenedTrace;

/// A mean launch, with lines for the edges. From `firstNode` on, as many nodes as fit have a row each. Without one all
/// are shown, and share rows if they must. A point's number is the index of a node.
Chart graphChart(const OpenedTrace& opened, const LaunchedGraph& graph, std::optional<std::size_t> firstNode = {});

} // namespace warpline
