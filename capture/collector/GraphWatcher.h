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

/// Follows the program's graphs through CUPTI's callbacks, and tells the edges of each that is instantiated. It never
/// calls the driver, which callbacks must not do. A graph that is captured only to update another costs no events.
class GraphWatcher {
public:
    static constexpr std::array<CUpti_CallbackId, 8> callbacks{
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED};

    /// `idOf` gives the id that a node has in CUPTI's records, or 0.
    explicit GraphWatcher(std::function<std::uint64_t(CUgraphNode)> idOf) : m_idOf(std::move(idOf)) {}

    /// On the program's threads.
    void onCallback(CUpti_CallbackId id, const CUpti_GraphData& data, std::uint32_t thread, Time now);
    /// Never waits, since a signal may have stopped a thread in a callback. What is left comes with the next call.
    void writeDown(JournalWriter& journal);

private:
    /// A clone has the serial number of its original, and so its edges too.
    struct Node {
        CUgraph graph = nullptr;
        NodeType type = NodeType::Unknown;
        std::uint64_t serial = 0;
        std::vector<std::uint64_t> awaited; ///< By serial number.
    };
    using Clones = std::vector<std::pair<std::uint64_t, Node>>; ///< With their ids.
    struct Instantiation {
        Time time = 0;
        Clones nodes;
    };

    Node& nodeOf(CUgraphNode handle);
    void enter(Node& node, const CUpti_GraphData& data);
    void forget(CUgraph graph);
    static void write(JournalWriter& journal, const Instantiation& instantiation);

    std::function<std::uint64_t(CUgraphNode)> m_idOf;
    std::mutex m_mutex;
    std::uint64_t m_serials = 0;
    std::unordered_map<CUgraphNode, Node> m_nodes;
    std::unordered_map<CUgraph, std::vector<CUgraphNode>> m_graphs;
    std::unordered_map<std::uint32_t, Clones> m_underWay; ///< By thread.
    std::vector<Instantiation> m_finished;
};

} // namespace warpline
