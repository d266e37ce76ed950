#pragma once

#include "core/analysis/Scope.h"
#include "core/analysis/Table.h"

namespace warpline {

/// Totals by name, the costliest first, with the columns that suit the scope's topic.
Table totalsTable(const Trace& trace, const Scope& scope, const Progress& progress = {});

} // namespace warpline
