#include "core/store/GraphLaunches.h"

#include "core/model/GraphEdges.h"

namespace warpline {
namespace {

/// Nothing says that a launch has had its last node. It is taken to be over when so many later ones have begun.
constexpr std::size_t mostOpenLaunches = 4096;
/// For a graph that has nothing but bodies.
constexpr Time longestPauseInLaunch = 100 * microsecond;

} // namespace

const Event& GraphLaunches::add(const Event& node)
{
    Graph& graph =
        m_graphs.try_emplace(graphOfNode(node.graphNode()), Graph{.beginsInBody = node.correlation == 0}).first->second;
    Event* launch = launchAround(node, graph);
    if (!launch) {
        if (m_open.size() == mostOpenLaunches)
            emitOldest();
        launch = graph.last = &m_open.emplace_back(Event{node.start, node.end, node.track, node.signature});
        launch->detail = node.graphNode();
    }
    if (launch->correlation == 0 && node.correlation != 0) {
        launch->correlation = node.correlation;
        m_byCorrelation.emplace(node.correlation, launch);
    }
    if (launch->correlation == 0)
        graph.leading.insert(node.graphNode());
    launch->end = std::max(launch->end, node.end);
    ++launch->amount;
    return *launch;
}

Event* GraphLaunches::launchAround(const Event& node, Graph& graph)
{
    const bool isLastKnown = graph.last && graph.last->correlation != 0;
    if (node.correlation != 0) {
        if (const auto open = m_byCorrelation.find(node.correlation); open != m_byCorrelation.end())
            return open->second;
        if (graph.last && !isLastKnown && node.start - graph.last->end <= longestPauseInLaunch)
            return graph.last;
        graph.beginsInBody = false; // It only seemed to, if the recording began within a launch.
        return nullptr;
    }
    if (!graph.last || !graph.beginsInBody)
        return graph.last;
    const bool goesOn =
        isLastKnown ? !graph.leading.contains(node.graphNode()) : node.start - graph.last->end <= longestPauseInLaunch;
    return goesOn ? graph.last : nullptr;
}

void GraphLaunches::finish()
{
    while (!m_open.empty())
        emitOldest();
}

void GraphLaunches::emitOldest()
{
    m_sink(m_open.front());
    m_byCorrelation.erase(m_open.front().correlation);
    if (Graph& graph = m_graphs[graphOfNode(m_open.front().graphNode())]; graph.last == &m_open.front())
        graph.last = nullptr;
    m_open.pop_front();
}

} // namespace warpline
