#pragma once

#include "core/present/reports/Report.h"

namespace warpline {

void writePath(std::ostream& out, const Trace& trace, const ReportOptions& options);

} // namespace warpline
