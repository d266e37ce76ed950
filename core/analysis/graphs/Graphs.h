#pragma once

// The CUDA graphs that were launched, each with its nodes as they run in a mean launch.

#include "core/base/Progress.h"
#include "core/model/Event.h"
#include "core/query/GraphStructure.h"

#include <optional>

namespace warpline {

struct GraphNode {
    std::uint64_t id = 0;
    NodeType type = NodeType::Unknown;
    std::optional<Event> example; ///< Its first run. Only kernels, copies and memsets are timed.
    std::uint64_t runs = 0;
    Time time = 0; ///< Of all runs.
    /// From the start of a launch: its first run's start, to its last run's end. A node that is not timed lies where it
    /// was ready, and reaches over its body, or up to the node that it held up.
    TimeRange span;
    std::vector<std::uint32_t> awaited; ///< Indices, all below its own.
    std::optional<std::uint32_t> owner; ///< The node whose body it is in.
    bool isOnPath = false;

    Time meanTime() const { return runs == 0 ? 0 : time / static_cast<Time>(runs); }
};

struct LaunchedGraph {
    std::uint32_t process = 0;
    std::uint32_t id = 0;
    std::uint64_t launches = 0;
    Time time = 0; ///< Of all launches, each from its first node to its last.
    bool hasRecordedEdges = false;
    std::vector<GraphNode> nodes;

    Time meanTime() const { return time / static_cast<Time>(launches); }
    double runsInLaunch(const GraphNode& node) const
    {
        return static_cast<double>(node.runs) / static_cast<double>(launches);
    }
};

/// Whether some were recorded node by node.
bool hasGraphs(const Trace& trace);
/// Those with the most time first.
std::vector<LaunchedGraph> graphsOf(const Trace& trace, const Progress& progress = {});

/// Gives a graph that has only its timed nodes the others too, its edges, their order and the path through them.
void addShape(LaunchedGraph& graph, const GraphStructure& structure);

} // namespace warpline
