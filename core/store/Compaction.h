#pragma once

#include "core/store/Progress.h"
#include "core/store/Trace.h"
#include "core/store/TrackWriter.h"

namespace warpline {

/// Merges all segments of `source` into one, indexed, in the empty file `out`. One pass, in memory that depends on the
/// number of lanes and signatures, not of events. `shift` is subtracted from every time.
void compact(const Trace& source, File& out, Time shift, const Granularity& granularity, const Progress& progress);

} // namespace warpline
