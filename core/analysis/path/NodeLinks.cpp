#include "core/analysis/graphs/InferredOrder.h"
#include "core/analysis/path/Linking.h"

namespace warpline {

/// Nothing unless the edges of all were recorded. They do not tell how a body is joined to its node.
std::optional<WorkLinks::TasksOfNodes> WorkLinks::recordedNodesFrom(TaskId first) const
{
    TasksOfNodes nodes;
    for (TaskId task = first; task != ProcessActivity::none; task = m_activity.nextWork[task]) {
        const std::uint64_t node = m_work[task].graphNode();
        if (!m_structure.contains(node) || m_work[task].correlation == 0 ||
            graphOfNode(node) != graphOfNode(m_work[first].graphNode()) || !nodes.emplace(node, task).second)
            return std::nullopt;
    }
    return nodes;
}

/// Returns those that no other follows. An edge leads through the nodes that did no work.
std::vector<TaskId> WorkLinks::addRecordedNodes(const TasksOfNodes& nodes, TaskId queued,
                                                const StreamQueues::Awaited& before)
{
    std::set<TaskId> ends;
    for (const auto& [node, task] : nodes)
        ends.insert(task);
    for (const auto& [node, task] : nodes) {
        const std::size_t known = m_edges.size();
        std::set<std::pair<std::uint64_t, Dependency>> seen;
        for (std::vector open{std::pair(node, Dependency::GraphEdge)}; !open.empty();) {
            const auto [each, kind] = open.back();
            open.pop_back();
            if (const auto ran = nodes.find(each); ran != nodes.end() && each != node) {
                m_edges.push_back({ran->second, task, kind});
                ends.erase(ran->second);
            } else if (const auto idle = m_structure.find(each); idle != m_structure.end()) {
                const Dependency further = canHoldUp(idle->second.type) ? Dependency::UntimedNode : kind;
                for (const std::uint64_t awaited : idle->second.awaited) {
                    if (seen.emplace(awaited, further).second)
                        open.emplace_back(awaited, further);
                }
            }
        }
        if (m_edges.size() > known)
            continue;
        m_edges.push_back({queued, task, Dependency::Launch});
        for (const auto& [work, kind] : before)
            linkIfEarlier(work, task, kind);
    }
    return {ends.begin(), ends.end()};
}

/// The same from times alone.
std::vector<TaskId> WorkLinks::addNodes(TaskId first, TaskId queued, const StreamQueues::Awaited& before)
{
    std::vector<TaskId> awaited;
    InferredOrder order;
    for (TaskId node = first; node != ProcessActivity::none; node = m_activity.nextWork[node]) {
        order.add(node, m_work[node].range(), awaited);
        for (const TaskId earlier : awaited)
            m_edges.push_back({earlier, node, Dependency::GraphEdge});
        if (!awaited.empty())
            continue;
        m_edges.push_back({queued, node, Dependency::Launch});
        for (const auto& [work, kind] : before)
            linkIfEarlier(work, node, kind);
    }
    return order.ends();
}

} // namespace warpline
