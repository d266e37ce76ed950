#include "capture/collector/GraphWatcher.h"

#include "core/journal/JournalWriter.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpline {

void GraphWatcher::onCallback(CUpti_CallbackId id, const CUpti_GraphData& data, std::uint32_t thread, Time now)
{
    const std::uint64_t cloneId = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED ? m_idOf(data.node) : 0;
    const std::scoped_lock lock(m_mutex);
    switch (id) {
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED: {
        Node& node = nodeOf(data.node);
        node.type = static_cast<NodeType>(static_cast<std::uint32_t>(data.nodeType) + 1);
        enter(node, data);
        break;
    }
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED: {
        Node& clone = m_nodes[data.node] = nodeOf(data.originalNode);
        enter(clone, data);
        if (const auto clones = m_underWay.find(thread); clones != m_underWay.end() && cloneId != 0)
            clones->second.emplace_back(cloneId, clone);
        break;
    }
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED:
        nodeOf(data.node).awaited.push_back(nodeOf(data.dependency).serial);
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING:
        if (m_nodes.contains(data.node) && m_nodes.contains(data.dependency))
            std::erase(m_nodes[data.node].awaited, m_nodes[data.dependency].serial);
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING: m_nodes.erase(data.node); break;
    case CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING: forget(data.graph); break;
    case CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING: m_underWay[thread].clear(); break;
    case CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED:
        if (const auto clones = m_underWay.extract(thread))
            m_finished.push_back({now, std::move(clones.mapped())});
        break;
    default: break;
    }
}

/// A node's first edges may be told before the node is.
GraphWatcher::Node& GraphWatcher::nodeOf(CUgraphNode handle)
{
    return m_nodes.try_emplace(handle, Node{.serial = ++m_serials}).first->second;
}

void GraphWatcher::enter(Node& node, const CUpti_GraphData& data)
{
    node.graph = data.graph;
    m_graphs[data.graph].push_back(data.node);
}

void GraphWatcher::forget(CUgraph graph)
{
    for (CUgraphNode handle : m_graphs[graph]) {
        // The handle of a node that was destroyed may be another's by now.
        if (const auto node = m_nodes.find(handle); node != m_nodes.end() && node->second.graph == graph)
            m_nodes.erase(node);
    }
    m_graphs.erase(graph);
}

void GraphWatcher::writeDown(JournalWriter& journal)
{
    std::vector<Instantiation> finished;
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock)
        finished = std::exchange(m_finished, {});
    for (const Instantiation& instantiation : finished)
        write(journal, instantiation);
}

void GraphWatcher::write(JournalWriter& journal, const Instantiation& instantiation)
{
    // One graph can be the body of several nodes.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> ids;
    for (const auto& [id, node] : instantiation.nodes)
        ids[{graphOfNode(id), node.serial}] = id;
    for (const auto& [id, node] : instantiation.nodes) {
        Event edge{.start = instantiation.time,
                   .end = instantiation.time,
                   .track = journal.intern(Track{.kind = TrackKind::GraphEdges}),
                   .signature = journal.intern(Signature{.kind = EventKind::GraphEdge,
                                                         .name = journal.intern(traitsOf(EventKind::GraphEdge).title),
                                                         .subtype = static_cast<std::uint32_t>(node.type)}),
                   .detail = id};
        for (const std::uint64_t serial : node.awaited) {
            if (const auto awaited = ids.find({graphOfNode(id), serial}); awaited != ids.end()) {
                edge.amount = awaited->second;
                journal.add(edge);
            }
        }
        if (edge.awaitedNode() == 0)
            journal.add(edge);
    }
}

} // namespace warpline
