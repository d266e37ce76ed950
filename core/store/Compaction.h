#pragma once

// Both functions merge all segments of `source` into one, with an index. That is one pass on two threads, in memory
// that depends on the number of lanes and signatures, not of events. `shift` is subtracted from every time.

#include "core/store/Progress.h"
#include "core/store/Trace.h"
#include "core/store/TrackWriter.h"

namespace warpline {

/// Writes a whole trace to the empty file `out`.
void compact(const Trace& source, File& out, Time shift, const Granularity& granularity, const Progress& progress);

/// Writes only the segment, to a scratch file of its own. As it is one piece of a run, it has no gaps, queue depth or
/// memory in use, which depend on all that came before.
std::shared_ptr<const StoredSegment> compactPiece(const Trace& source, Time shift, const Granularity& granularity,
                                                  const Progress& progress = {});

} // namespace warpline
