#pragma once

#include "core/analysis/Scope.h"

#include <string_view>

namespace warpline {

struct Order {
    std::string_view key; ///< Of a column.
    bool isDescending = false;
};

/// The first `most` events of `events` in the order of one of EventColumns' columns; ties go by time. Memory grows with
/// `most`, not with their number. With `from`, which must be one of them, those before it are left out.
std::vector<Event> firstEvents(const Trace& trace, const EventSet& events, Order order, std::size_t most,
                               const std::optional<Event>& from = {}, const Progress& progress = {});

enum class Direction : bool { Backward, Forward };

/// The event of `tracks` that comes just after or before `from`, among those that `wanted` has, if it is given.
std::optional<Event> eventBeside(const Trace& trace, std::span<const TrackId> tracks, const Event& from,
                                 Direction direction, const EventSet* wanted = nullptr, const Progress& progress = {});

/// Something to give eventBeside() that lies just before all the events that start at `time`.
constexpr Event momentBefore(Time time)
{
    return {.start = time, .end = timeLimit + 1};
}

} // namespace warpline
