#include "core/store/GraphLaunches.h"

#include "core/model/GraphEdges.h"

#include <ranges>

namespace warpline {
namespace {

/// Nothing says that a launch has had its last node. It is taken to be over when so many later ones have begun.
constexpr std::size_t mostOpenLaunches = 4096;
constexpr std::ptrdiff_t mostSideBySide = 8;
constexpr Time longestPauseInLaunch = 100 * microsecond;

} // namespace

const Event& GraphLaunches::add(const Event& node)
{
    if (Event* launch = launchAround(node)) {
        launch->end = std::max(launch->end, node.end);
        ++launch->amount;
        return *launch;
    }
    if (m_open.size() == mostOpenLaunches)
        emitOldest();
    Event& launch = m_open.emplace_back(node);
    launch.amount = 1;
    if (node.correlation != 0)
        m_byCorrelation.emplace(node.correlation, &launch);
    return launch;
}

/// The nodes in the body of a conditional node have no correlation. They go to the last launch that is still running,
/// and rather to one of their own graph.
Event* GraphLaunches::launchAround(const Event& node)
{
    if (node.correlation != 0) {
        const auto open = m_byCorrelation.find(node.correlation);
        return open == m_byCorrelation.end() ? nullptr : open->second;
    }
    Event* found = nullptr;
    for (Event& launch : m_open | std::views::reverse | std::views::take(mostSideBySide)) {
        if (node.start - launch.end > longestPauseInLaunch)
            continue;
        if (graphOfNode(launch.graphNode()) == graphOfNode(node.graphNode()))
            return &launch;
        found = found ? found : &launch;
    }
    return found;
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
    m_open.pop_front();
}

} // namespace warpline
