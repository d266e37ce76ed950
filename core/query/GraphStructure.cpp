#include "core/query/GraphStructure.h"

#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

namespace warpline {

GraphStructure graphStructureOf(const Trace& trace, std::uint32_t process, const std::set<std::uint32_t>& graphs)
{
    GraphStructure structure;
    EventCursor cursor(trace.whole(), tracksOfKinds(trace, {TrackKind::GraphEdges}, process));
    while (const Event* edge = cursor.next()) {
        if (!graphs.contains(graphOfNode(edge->graphNode())))
            continue;
        RecordedNode& node = structure[edge->graphNode()];
        node.type = static_cast<NodeType>(trace.signature(edge->signature).subtype);
        // Events are in order, so an edge that was told twice follows itself.
        if (edge->awaitedNode() != 0 && (node.awaited.empty() || node.awaited.back() != edge->awaitedNode()))
            node.awaited.push_back(edge->awaitedNode());
    }
    return structure;
}

} // namespace warpline
