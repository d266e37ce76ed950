#pragma once

#include "widgets/charts/Chart.h"

namespace warpline {

struct AnalysisPage;

/// The panels of a page, side by side. Its title is the kernel's name and the verdict.
Chart pageChart(const AnalysisPage& page, const QString& kernel);

} // namespace warpline
