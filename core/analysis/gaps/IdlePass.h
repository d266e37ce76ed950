#pragma once

#include "core/store/DerivedViews.h"
#include "core/store/IdleIndex.h"
#include "core/store/Trace.h"

namespace warpline {

/// How many pieces.
std::uint64_t workOn(const Trace& trace, const Gpu& gpu);

/// The Idle or Queue depth view of a GPU that has streams.
Track viewOfGpu(const Catalog& catalog, const Gpu& gpu, TrackKind kind);

/// Joins all work to its launch calls, in one pass and bounded memory, and explains every gap. It gives the bars of
/// each of those views to the sink that `sinkFor` makes for it, in order. `shift` is subtracted from every time.
/// `checkpoint` is called now and then, and may throw.
IdleIndex indexIdleTime(const Trace& trace, Time shift, const std::function<BarSink(const Track&)>& sinkFor,
                        const std::function<void()>& checkpoint);

} // namespace warpline
