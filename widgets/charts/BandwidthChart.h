#pragma once

#include "widgets/charts/Chart.h"

namespace warpline {

struct CopySeries;

enum class AgainstSize { Bandwidth, Duration };

/// Its points are numbered as the rows of pointsTable(). `all` must not be empty.
Chart bandwidthChart(std::vector<CopySeries> all, AgainstSize measure);

} // namespace warpline
