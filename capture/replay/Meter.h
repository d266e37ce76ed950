#pragma once

#include "capture/ReplayPlan.h"

#include <cuda.h>

namespace warpline {

/// Measures single launches in one way. begin() and end() run on the launching thread, while no other launches.
class Meter {
public:
    Meter() = default;
    Meter(const Meter&) = delete;
    Meter& operator=(const Meter&) = delete;
    virtual ~Meter() = default;

    virtual void contextCreated(CUcontext /*context*/) {}
    virtual void contextEnding(CUcontext /*context*/) {}

    /// The GPU has no other work of this context.
    virtual void begin(CUcontext context, const WantedLaunch& launch) = 0;
    /// The kernel has ended.
    virtual void end(ReplayResult& result) = 0;
};

} // namespace warpline
