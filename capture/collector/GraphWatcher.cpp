#include "capture/collector/GraphWatcher.h"

#include "core/journal/JournalWriter.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace warpline {

void GraphWatcher::onCallback(CUpti_CallbackId id, const CUpti_GraphData& data, std::uint32_t thread, Time now)
{
    const std::uint64_t cloneId = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED ? m_idOf(data.node) : 0;
    std::unique_lock lock(m_mutex);
    if (id != CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED) {
        follow(id, data, m_buildings[thread], cloneId);
        return;
    }
    Nodes nodes = std::move(m_buildings[thread].executable);
    m_buildings.erase(thread);
    lock.unlock();
    renumberBodies(nodes);
    lock.lock();
    m_finished.emplace_back(std::move(nodes), now);
}

void GraphWatcher::follow(CUpti_CallbackId id, const CUpti_GraphData& data, Building& building, std::uint64_t cloneId)
{
    std::vector<Begun>& owners = building.owners;
    CUgraph outermost = owners.empty() ? data.graph : owners.front().graph;
    switch (id) {
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING:
        building.last = {data.graph, data.node, static_cast<NodeType>(static_cast<std::uint32_t>(data.nodeType) + 1)};
        if (hasBody(building.last.type))
            owners.push_back(building.last);
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED:
        if (!owners.empty() && owners.back().node == data.node) {
            building.last = owners.back();
            owners.pop_back();
        }
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED:
        m_graphs[outermost][data.node] = {building.last.type, cloneId, owners.empty() ? nullptr : owners.back().node};
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED:
        if (const auto clone = m_graphs.find(outermost); clone != m_graphs.end() && clone->second.contains(data.node))
            clone->second[data.node].awaited.push_back(data.dependency);
        break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING:
        if (const auto node = building.executable.find(data.node); node != building.executable.end())
            node->second.isGone = true;
        break;
    case CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING:
        m_graphs.erase(data.graph);
        // A node that could not be made never gets its second callback.
        std::erase_if(owners, [&](const Begun& owner) { return owner.graph == data.graph; });
        break;
    case CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING:
        building = {};
        if (const auto clone = m_graphs.extract(reinterpret_cast<CUgraph>(data.graphExec)))
            building.executable = std::move(clone.mapped());
        break;
    default: break;
    }
}

/// A child graph within a body is dissolved and gets no new id, so it is given one that no node has.
void GraphWatcher::renumberBodies(Nodes& nodes) const
{
    const auto outer = std::ranges::find_if(nodes, [](const auto& each) { return !each.second.owner; });
    std::uint64_t spare = outer == nodes.end() ? 0 : outer->second.id | std::numeric_limits<std::uint32_t>::max();
    for (auto& [handle, node] : nodes) {
        if (!node.owner)
            continue;
        const std::uint64_t before = std::exchange(node.id, node.isGone ? spare-- : m_idOf(handle));
        m_onNewId(before, node.id);
    }
}

void GraphWatcher::writeDown(JournalWriter& journal)
{
    std::vector<std::pair<Nodes, Time>> finished;
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock)
        finished = std::exchange(m_finished, {});
    for (const auto& [nodes, time] : finished)
        write(journal, nodes, time);
}

void GraphWatcher::write(JournalWriter& journal, const Nodes& nodes, Time time)
{
    const auto addEdge = [&](const Node& node, CUgraphNode to, bool isToOwner) {
        Signature signature{.kind = EventKind::GraphEdge,
                            .name = journal.intern(traitsOf(EventKind::GraphEdge).title),
                            .subtype = static_cast<std::uint32_t>(node.type)};
        signature.set(Flag::ToOwner, isToOwner);
        const auto other = nodes.find(to);
        journal.add(Event{.start = time,
                          .end = time,
                          .track = journal.intern(Track{.kind = TrackKind::GraphEdges}),
                          .signature = journal.intern(signature),
                          .amount = other == nodes.end() ? 0 : other->second.id,
                          .detail = node.id});
    };
    for (const auto& [handle, node] : nodes) {
        for (CUgraphNode awaited : node.awaited)
            addEdge(node, awaited, false);
        if (node.owner || node.awaited.empty())
            addEdge(node, node.owner, node.owner != nullptr);
    }
}

} // namespace warpline
