#pragma once

#include "core/present/operators/OperatorTables.h"
#include "widgets/charts/Chart.h"

namespace warpline {

/// `points` must not be empty. They are numbered in their order, and only the first few hundred are drawn.
Chart rooflineChart(std::vector<RooflinePoint> points);

} // namespace warpline
