#pragma once

#include "tests/support/Traces.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace warpline::test {

/// Random events: bursts and long silences, instants, duplicates and overlaps, on a few tracks and in any order.
struct RandomTrace {
    /// Call it inside a property.
    static RandomTrace generate();

    std::vector<Event> events; ///< As the trace should hold them, in order.
    TracePointer trace;
};

/// Fails the test unless `property` holds for a fixed series of random inputs. RC_PARAMS="seed=N" picks another.
void checkProperty(const std::function<void()>& property);

/// From `low` to `high`, both included, however small the other inputs are.
Time randomBetween(Time low, Time high);

} // namespace warpline::test
