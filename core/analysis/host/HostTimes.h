#pragma once

#include "core/base/Progress.h"
#include "core/model/HostView.h"
#include "core/store/Trace.h"

namespace warpline {

/// The samples of one thread that have one stack and state.
struct HostTime {
    Time total = 0;
    Time idle = 0; ///< Of that, while a GPU waited for it.
    Event example; ///< The one with the longest such wait, or else the longest.
    /// A blocked thread that never calls CUDA, is outside the user's code, and that no GPU waited for. Pools have
    /// dozens.
    bool isLibraryAtRest = false;

    bool isShownIn(const HostView& view) const { return view.hasAllFrames || !isLibraryAtRest; }
};

/// Within the trace's scope, where samples and gaps are cut off. It walks both once.
std::vector<HostTime> hostTimesOf(const Trace& trace, const Progress& progress = {});

} // namespace warpline
