#pragma once

#include "core/model/Event.h"
#include "core/store/PassWriter.h"

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>

namespace warpline {

/// A bar for each launch of a graph, from its first node to its last, with the number of nodes as its amount. It has
/// the start, track, signature and correlation of its first node, which is how originalOf() finds that.
class GraphLaunches {
public:
    explicit GraphLaunches(BarSink sink) : m_sink(std::move(sink)) {}

    /// The work of one context's graphs, in order. Returns the bar that it is part of, as that stands so far.
    const Event& add(const Event& node);
    void finish();

private:
    Event* launchAround(const Event& node);
    void emitOldest();

    BarSink m_sink;
    std::deque<Event> m_open; ///< In order of start. Elements never move.
    std::unordered_map<std::uint64_t, Event*> m_byCorrelation;
};

} // namespace warpline
