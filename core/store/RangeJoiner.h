#pragma once

#include "core/store/JournalFormat.h"

#include <map>
#include <optional>

namespace warpline {

class TraceBuilder;

/// Puts the parts of NVTX ranges and marks together, in whatever order they come, and gives the events to a builder.
class RangeJoiner {
public:
    explicit RangeJoiner(TraceBuilder& builder) : m_builder(builder) {}

    /// `part` holds the builder's ids.
    void add(const RangePart& part);
    /// To be called after each frame. Attributes may lag behind their range, so a whole one waits for one more frame.
    void settle();
    /// Ranges that are still open end at `lastKnown` and are flagged as unfinished.
    void finish(Time lastKnown);

private:
    struct Parts {
        RangePart opening;
        RangePart attributes;
        std::optional<Time> end;
    };

    void deliver(const Parts& parts, Time lastKnown);

    TraceBuilder& m_builder;
    std::map<std::uint64_t, Parts> m_open;
    std::vector<std::uint64_t> m_whole;   ///< Since the last settle().
    std::vector<std::uint64_t> m_waiting; ///< Whole at the last settle().
};

} // namespace warpline
