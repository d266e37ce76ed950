#pragma once

// Totals by name, the costliest first. They come from the index, so their cost does not grow with the events.

#include "core/analysis/Table.h"

namespace warpline {

class Trace;

Table kernelsTable(const Trace& trace);
Table copiesTable(const Trace& trace);
Table apiTable(const Trace& trace);
Table nvtxTable(const Trace& trace);

} // namespace warpline
