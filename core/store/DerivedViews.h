#pragma once

// Views whose bars are not copies of events but are worked out from them. Each bar has the start, track, signature and
// correlation of the event that begins it, which is how originalOf() finds that.

#include "core/model/Event.h"

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>

namespace warpline {

using BarSink = std::function<void(const Event&)>;

/// A bar for each stretch between allocations and releases on one device, with the bytes in use as its amount.
class MemoryLevels {
public:
    explicit MemoryLevels(BarSink sink) : m_sink(std::move(sink)) {}

    /// In order. Host memory is ignored.
    void add(const Event& event, const Signature& signature);
    void finish(Time end);

private:
    BarSink m_sink;
    Event m_level;
};

/// A bar for each launch of a graph, from its first node to its last, with the number of nodes as its amount.
class GraphLaunches {
public:
    explicit GraphLaunches(BarSink sink) : m_sink(std::move(sink)) {}

    /// The work of one context's graphs, in order.
    void add(const Event& node);
    void finish();

private:
    void emitOldest();

    BarSink m_sink;
    std::deque<Event> m_open; ///< In order of start. Elements never move.
    std::unordered_map<std::uint64_t, Event*> m_byCorrelation;
};

} // namespace warpline
