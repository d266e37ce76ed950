#include "core/analysis/graphs/InferredOrder.h"
#include "core/analysis/path/Linking.h"

namespace warpline {
namespace {

/// An edge leads through the nodes that did no work.
StreamQueues::Awaited workAwaitedBy(std::uint64_t node, const std::map<std::uint64_t, TaskId>& ran,
                                    const GraphStructure& structure)
{
    StreamQueues::Awaited found;
    std::set<std::pair<std::uint64_t, Dependency>> seen;
    for (std::vector open{std::pair(node, Dependency::GraphEdge)}; !open.empty();) {
        const auto [each, kind] = open.back();
        open.pop_back();
        if (const auto work = ran.find(each); work != ran.end() && each != node) {
            found.emplace_back(work->second, kind);
        } else if (const auto idle = structure.find(each); idle != structure.end()) {
            const Dependency further = canHoldUp(idle->second.type) ? Dependency::UntimedNode : kind;
            for (const std::uint64_t awaited : idle->second.awaited) {
                if (seen.emplace(awaited, further).second)
                    open.emplace_back(awaited, further);
            }
        }
    }
    return found;
}

} // namespace

/// Nothing unless the edges of all were recorded. Nor if a node ran twice, as in a loop.
std::optional<WorkLinks::TasksOfNodes> WorkLinks::recordedNodesFrom(TaskId first) const
{
    TasksOfNodes nodes;
    for (TaskId task = first; task != ProcessActivity::none; task = m_activity.nextWork[task]) {
        const std::uint64_t node = m_work[task].graphNode();
        if (!m_structure.contains(node) || !nodes.emplace(node, task).second)
            return std::nullopt;
    }
    return nodes;
}

/// Returns those that no other follows.
std::vector<TaskId> WorkLinks::addRecordedNodes(const TasksOfNodes& nodes, TaskId queued,
                                                const StreamQueues::Awaited& before)
{
    std::set<TaskId> ends;
    for (const auto& [node, task] : nodes)
        ends.insert(task);
    for (const auto& [node, task] : nodes) {
        const StreamQueues::Awaited awaited = workAwaitedBy(node, nodes, m_structure);
        for (const auto& [work, kind] : awaited) {
            m_edges.push_back({work, task, kind});
            ends.erase(work);
        }
        if (awaited.empty())
            addFirstNode(task, queued, before);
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
        if (awaited.empty())
            addFirstNode(node, queued, before);
    }
    return order.ends();
}

void WorkLinks::addFirstNode(TaskId node, TaskId queued, const StreamQueues::Awaited& before)
{
    m_edges.push_back({queued, node, Dependency::Launch});
    for (const auto& [work, kind] : before)
        linkIfEarlier(work, node, kind);
}

} // namespace warpline
