#include "core/analysis/graphs/Graphs.h"
#include "core/analysis/graphs/InferredOrder.h"
#include "core/analysis/path/TaskGraph.h"

#include <ranges>

namespace warpline {
namespace {

using GraphNodes = std::vector<GraphNode>;

std::uint32_t countOfNodes(const GraphNodes& nodes)
{
    return static_cast<std::uint32_t>(nodes.size());
}

/// The nodes are in order of start.
void inferEdges(GraphNodes& nodes)
{
    InferredOrder order;
    for (std::uint32_t index = 0; GraphNode & node : nodes)
        order.add(index++, {node.span.start, std::min(node.span.end, node.span.start + node.meanTime())}, node.awaited);
}

void addRecordedEdges(GraphNodes& nodes, const GraphStructure& structure)
{
    std::map<std::uint64_t, std::uint32_t> indices;
    std::set<std::uint32_t> graphs;
    for (std::uint32_t index = 0; const GraphNode& node : nodes) {
        indices[node.id] = index++;
        graphs.insert(graphOfNode(node.id));
    }
    for (const std::uint32_t graph : graphs) {
        for (auto each = structure.lower_bound(std::uint64_t{graph} << 32);
             each != structure.end() && graphOfNode(each->first) == graph; ++each) {
            if (indices.try_emplace(each->first, countOfNodes(nodes)).second)
                nodes.push_back({.id = each->first, .type = each->second.type});
        }
    }
    for (GraphNode& node : nodes) {
        const RecordedNode& recorded = structure.at(node.id);
        if (const auto owner = indices.find(recorded.owner); owner != indices.end())
            node.owner = owner->second;
        for (const std::uint64_t awaited : recorded.awaited) {
            if (const auto index = indices.find(awaited); index != indices.end())
                node.awaited.push_back(index->second);
        }
    }
}

/// Each after those that it waits for, and otherwise in order of start. Those that are not timed are put where they
/// were ready. An edge that would close a circle is left out.
void putInOrder(GraphNodes& nodes)
{
    std::vector<std::vector<std::uint32_t>> followers(nodes.size());
    std::vector<std::size_t> missing(nodes.size());
    std::set<std::tuple<std::size_t, Time, std::uint32_t>> queue;
    const auto entryOf = [&](std::uint32_t index) {
        return std::tuple(missing[index], nodes[index].span.start, index);
    };
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        for (const std::uint32_t awaited : nodes[index].awaited)
            followers[awaited].push_back(index);
        missing[index] = nodes[index].awaited.size();
        queue.insert(entryOf(index));
    }
    std::vector<std::uint32_t> places(nodes.size(), countOfNodes(nodes));
    GraphNodes ordered;
    while (!queue.empty()) {
        const std::uint32_t index = std::get<2>(queue.extract(queue.begin()).value());
        places[index] = countOfNodes(ordered);
        GraphNode& node = ordered.emplace_back(nodes[index]);
        for (std::uint32_t& awaited : node.awaited)
            awaited = places[awaited];
        std::erase_if(node.awaited, [&](std::uint32_t awaited) { return awaited >= places[index]; });
        std::ranges::sort(node.awaited);
        for (const std::uint32_t follower : followers[index]) {
            if (queue.erase(entryOf(follower)) == 0)
                continue;
            --missing[follower];
            if (TimeRange& span = nodes[follower].span; !nodes[follower].example)
                span.start = span.end = std::max(span.start, node.span.end);
            queue.insert(entryOf(follower));
        }
    }
    for (GraphNode& node : ordered)
        node.owner = node.owner ? std::optional(places[*node.owner]) : std::nullopt;
    nodes = std::move(ordered);
}

/// The one that ended last. If the node began long after that, rather one whose time is not known, which then ends
/// there.
std::uint32_t holderOfNode(GraphNodes& nodes, const GraphNode& node)
{
    const std::uint32_t last =
        std::ranges::max(node.awaited, {}, [&](std::uint32_t each) { return std::pair(nodes[each].span.end, each); });
    const auto untimed =
        std::ranges::find_if(node.awaited, [&](std::uint32_t each) { return canHoldUp(nodes[each].type); });
    if (untimed == node.awaited.end() || node.span.start - nodes[last].span.end <= longestLatency)
        return last;
    nodes[*untimed].span.end = node.span.start;
    return *untimed;
}

void markPathThrough(GraphNodes& nodes)
{
    std::vector<std::optional<std::uint32_t>> holders(nodes.size());
    std::uint32_t last = 0;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        if (!nodes[index].awaited.empty())
            holders[index] = holderOfNode(nodes, nodes[index]);
        last = nodes[index].span.end >= nodes[last].span.end ? index : last;
    }
    for (std::optional<std::uint32_t> index = last; index; index = holders[*index])
        nodes[*index].isOnPath = true;
}

} // namespace

void addShape(LaunchedGraph& graph, const GraphStructure& structure)
{
    GraphNodes& nodes = graph.nodes;
    std::ranges::sort(nodes, {}, [](const GraphNode& node) { return std::tuple(node.span.start, node.id, node.time); });
    graph.hasRecordedEdges =
        std::ranges::all_of(nodes, [&](const GraphNode& node) { return structure.contains(node.id); });
    if (graph.hasRecordedEdges) {
        addRecordedEdges(nodes, structure);
        putInOrder(nodes);
    } else {
        inferEdges(nodes);
    }
    markPathThrough(nodes);
    for (const GraphNode& node : nodes | std::views::reverse) {
        if (node.owner)
            nodes[*node.owner].span.end = std::max(nodes[*node.owner].span.end, node.span.end);
    }
}

} // namespace warpline
