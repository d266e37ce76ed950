#pragma once

#include "core/base/Time.h"
#include "core/model/GraphEdges.h"

#include <cupti_callbacks.h>

#include <array>
#include <functional>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace warpline {

class JournalWriter;

/// Tells the nodes and edges of each graph that is instantiated, from CUPTI's callbacks. It never calls the driver,
/// which callbacks must not do. A graph that is captured only to update another costs no events.
///
/// The driver first builds a clone, node by node and edge by edge, whose handle becomes the executable graph's. Between
/// the two GRAPHEXEC callbacks it then rewrites that: it adds nodes of its own, and moves those of bodies and child
/// graphs into it, under new ids. So the edges are taken at the first of the two, and the ids at the second.
class GraphWatcher {
public:
    static constexpr std::array<CUpti_CallbackId, 8> callbacks{CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING,
                                                               CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                                                               CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                                               CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
                                                               CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED,
                                                               CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
                                                               CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING,
                                                               CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED};

    using IdOf = std::function<std::uint64_t(CUgraphNode)>; ///< The id that a node has in CUPTI's records, or 0.
    using OnNewId = std::function<void(std::uint64_t before, std::uint64_t after)>;

    GraphWatcher(IdOf idOf, OnNewId onNewId) : m_idOf(std::move(idOf)), m_onNewId(std::move(onNewId)) {}

    /// On the program's threads.
    void onCallback(CUpti_CallbackId id, const CUpti_GraphData& data, std::uint32_t thread, Time now);
    /// Never waits, since a signal may have stopped a thread in a callback. What is left comes with the next call.
    void writeDown(JournalWriter& journal);

private:
    struct Node {
        NodeType type = NodeType::Unknown;
        std::uint64_t id = 0;
        CUgraphNode owner = nullptr; ///< Whose body it is in.
        std::vector<CUgraphNode> awaited;
        bool isGone = false;
    };
    using Nodes = std::unordered_map<CUgraphNode, Node>;

    struct Begun {
        CUgraph graph = nullptr;
        CUgraphNode node = nullptr;
        NodeType type = NodeType::Unknown; ///< No later callback has it.
    };

    /// What one thread is building.
    struct Building {
        Begun last;
        std::vector<Begun> owners; ///< The nodes whose bodies are being made.
        Nodes executable;
    };

    void follow(CUpti_CallbackId id, const CUpti_GraphData& data, Building& building, std::uint64_t cloneId);
    void renumberBodies(Nodes& nodes) const;
    static void write(JournalWriter& journal, const Nodes& nodes, Time time);

    IdOf m_idOf;
    OnNewId m_onNewId;
    std::mutex m_mutex;
    std::unordered_map<CUgraph, Nodes> m_graphs;             ///< The clones, each with the nodes of its bodies.
    std::unordered_map<std::uint32_t, Building> m_buildings; ///< By thread.
    std::vector<std::pair<Nodes, Time>> m_finished;
};

} // namespace warpline
