#pragma once

#include "capture/ReplayPlan.h"
#include "capture/launcher/Target.h"

#include <functional>

namespace warpline {

struct RerunListener {
    std::function<void(int pid)> started;
    std::function<void(std::size_t launches)> measured;
};

struct RerunEnd {
    std::vector<ReplayResult> results;   ///< Of launches.
    std::optional<ReplayResult> failure; ///< The first, if a process could not measure.
    Ending ending = Ending::Unknown;     ///< Unknown if it was ended because all was measured.
    int status = 0;                      ///< The exit status or signal; after Ending::Stopped, the signal that we got.
};

/// Runs the program once with the library for the plan's stage. `folder` is new and empty.
///
/// A signal to us ends the program and all that it started. What was measured until then is returned all the same.
RerunEnd rerun(TargetSpec target, const ReplayPlan& plan, const std::string& folder,
               std::optional<std::chrono::milliseconds> longest, SignalQueue& signals, const RerunListener& listener);

} // namespace warpline
