#pragma once

#include "core/analysis/Table.h"

namespace warpline {

class Trace;

/// Every event, in order of time. It reads `trace` as its rows are visited.
Table eventTable(const Trace& trace);

} // namespace warpline
