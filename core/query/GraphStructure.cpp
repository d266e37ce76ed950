#include "core/query/GraphStructure.h"

#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

/// By owner: the nodes of its body that no other follows.
using BodyEnds = std::map<std::uint64_t, std::set<std::uint64_t>>;

BodyEnds endsOfBodies(const GraphStructure& structure)
{
    BodyEnds ends;
    for (const auto& [id, node] : structure) {
        if (node.owner != 0)
            ends[node.owner].insert(id);
    }
    for (const auto& [id, node] : structure) {
        for (const std::uint64_t awaited : node.owner != 0 ? std::span(node.awaited) : std::span<std::uint64_t>())
            ends[node.owner].erase(awaited);
    }
    return ends;
}

void joinBodies(GraphStructure& structure)
{
    const BodyEnds ends = endsOfBodies(structure);
    if (ends.empty())
        return;
    for (auto& [id, node] : structure) {
        std::set<std::uint64_t> seen;
        for (std::vector open = std::exchange(node.awaited, {}); !open.empty();) {
            const std::uint64_t awaited = open.back();
            open.pop_back();
            if (!seen.insert(awaited).second)
                continue;
            if (const auto body = ends.find(awaited); body != ends.end())
                open.insert(open.end(), body->second.begin(), body->second.end());
            else
                node.awaited.push_back(awaited);
        }
        if (seen.empty() && node.owner != 0)
            node.awaited.push_back(node.owner);
    }
}

} // namespace

GraphStructure graphStructureOf(const Trace& trace, std::uint32_t process, const std::set<std::uint32_t>& graphs)
{
    GraphStructure structure;
    EventCursor cursor(trace.whole(), tracksOfKinds(trace, {TrackKind::GraphEdges}, process));
    while (const Event* edge = cursor.next()) {
        if (!graphs.empty() && !graphs.contains(graphOfNode(edge->graphNode())))
            continue;
        const Signature& signature = trace.signature(edge->signature);
        RecordedNode& node = structure[edge->graphNode()];
        node.type = static_cast<NodeType>(signature.subtype);
        // Events are in order, so an edge that was told twice follows itself.
        if (signature.has(Flag::ToOwner))
            node.owner = edge->awaitedNode();
        else if (edge->awaitedNode() != 0 && (node.awaited.empty() || node.awaited.back() != edge->awaitedNode()))
            node.awaited.push_back(edge->awaitedNode());
    }
    joinBodies(structure);
    return structure;
}

} // namespace warpline
