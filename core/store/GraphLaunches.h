#pragma once

#include "core/model/Event.h"
#include "core/store/PassWriter.h"

#include <deque>
#include <functional>
#include <set>
#include <unordered_map>

namespace warpline {

/// Whether it ran in the body of a conditional node.
constexpr bool isInBody(const Event& work, const Signature& signature)
{
    return work.correlation == 0 && signature.graph != 0;
}

/// A bar for each launch of a graph, from its first node to its last, with the number of nodes as its amount. It has
/// the start, track and signature of its first node, which is how originalOf() finds that.
///
/// The nodes in the body of a conditional node have no correlation. The launches of one graph never overlap, so such a
/// node belongs to the last, unless the graph begins with one.
class GraphLaunches {
public:
    explicit GraphLaunches(BarSink sink) : m_sink(std::move(sink)) {}

    /// The work of one context's graphs, in order. Returns the bar that it is part of, as that stands so far.
    const Event& add(const Event& node);
    void finish();

private:
    struct Graph {
        Event* last = nullptr; ///< Null once that has been emitted.
        bool beginsInBody = false;
        std::set<std::uint64_t> leading; ///< If so, the nodes that have run before any with a correlation.
    };

    Event* launchAround(const Event& node, Graph& graph);
    void emitOldest();

    BarSink m_sink;
    std::deque<Event> m_open; ///< In order of start. Elements never move.
    std::unordered_map<std::uint64_t, Event*> m_byCorrelation;
    std::unordered_map<std::uint32_t, Graph> m_graphs;
};

} // namespace warpline
