#pragma once

#include "core/export/Report.h"
#include "core/model/Event.h"

namespace warpline {

void writeAnalysis(std::ostream& out, const Trace& trace, const ReportOptions& options);
void writeMetrics(std::ostream& out, const Trace& trace, const ReportOptions& options);

/// The kernel with that id. Throws if there is none.
Event kernelWithId(const Trace& trace, EventId id);

} // namespace warpline
