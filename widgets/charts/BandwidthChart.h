#pragma once

#include "widgets/charts/Chart.h"

namespace warpline {

struct SizeSeries;

enum class AgainstSize { Bandwidth, Duration };

/// Its points are numbered as the rows of pointsTable(). `all` must not be empty.
Chart bandwidthChart(std::vector<SizeSeries> all, AgainstSize measure);

} // namespace warpline
