#pragma once

#include "core/analysis/path/TaskGraph.h"

#include <map>

namespace warpline {

/// The calls and work of one process in a stretch of time, joined to each other.
struct ProcessActivity {
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    struct Call {
        Event event;
        CallRole role = CallRole::Other;
        std::uint32_t thread = 0;       ///< Counted from 0.
        std::uint32_t next = none;      ///< Its thread's next call.
        std::uint32_t firstWork = none; ///< `nextWork` leads to the rest.
        std::uint32_t record = none;    ///< Its place in `records`.
        bool followsPoll =
            false; ///< Or a call that queues a host function, which is the other way to wait outside CUDA.
    };

    TimeRange range;
    std::vector<Event> work;             ///< This and the calls are in order of start.
    std::vector<std::uint32_t> callOf;   ///< By work.
    std::vector<std::uint32_t> nextWork; ///< Of the same call.
    /// Without those that only ask something, or lie within another.
    std::vector<Call> calls;
    std::vector<Event> records;              ///< Of waits and of CUDA events.
    std::vector<std::vector<Event>> samples; ///< By thread, in order.
};

/// The work that starts in `range`, and all since the first of it was launched.
ProcessActivity readActivity(const Trace& trace, std::uint32_t process, TimeRange range, const Progress& progress);

} // namespace warpline
