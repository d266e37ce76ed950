#pragma once

// Reading the gaps that the index holds. A live trace has none yet.

#include "core/analysis/host/Blame.h"
#include "core/base/Progress.h"
#include "core/derive/gaps/GapStory.h"
#include "core/store/Trace.h"

namespace warpline {

/// Those of at least `shortest`, GPU by GPU and in order.
void forEachGap(const Trace& trace, Time shortest, const std::function<void(const Event&)>& visit,
                const Progress& progress = {});

/// The order of gaps in lists: the longest first, and then by time.
bool isLongerGap(const Event& a, const Event& b);
/// The first `most` in that order, of those that come after `after`. Memory grows with `most` alone.
std::vector<Event> longestGaps(const Trace& trace, Time shortest, std::size_t most,
                               const std::optional<Event>& after = {}, const Progress& progress = {});
/// The one just before `gap` in that order.
std::optional<Event> nextLongerGap(const Trace& trace, const Event& gap, const Progress& progress = {});

/// The view that a gap lies in.
Track idleViewOf(const Trace& trace, const Event& gap);
/// The id of each stream's GPU, by track.
std::vector<std::uint32_t> gpusByTrack(const Trace& trace);

struct ExplainedGap {
    GapSetting setting;
    GapStory story;
    std::vector<HostBlame> host; ///< Empty where samples do not tell.
};

/// Works out again what the index does not keep of a gap. Reads a few blocks. A gap that an excerpt cuts off is
/// explained whole.
ExplainedGap explainBar(const Trace& trace, const Event& gap);
/// The same, for one of many.
ExplainedGap explainBar(const Trace& trace, const Event& gap, HostWaits& waits);

} // namespace warpline
