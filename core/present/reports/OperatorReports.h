#pragma once

#include "core/present/reports/Report.h"

namespace warpline {

void writeOperators(std::ostream& out, const Trace& trace, const ReportOptions& options);
void writeTensorMemory(std::ostream& out, const Trace& trace, const ReportOptions& options);

} // namespace warpline
