#include "core/analysis/path/Replay.h"

#include <ranges>

namespace warpline {
namespace {

Time shifted(Time time, Time by)
{
    return std::clamp(time + std::clamp(by, -timeLimit, timeLimit), -timeLimit, timeLimit);
}

TaskId lastWorkOf(const TaskGraph& graph, TaskId count)
{
    return std::ranges::max(std::views::iota(TaskId{0}, count), {},
                            [&](TaskId work) { return graph.tasks[work].range.end; });
}

} // namespace

Timings::Timings(const TaskGraph& graph) : durations(graph.tasks.size()), latencies(graph.edges.size())
{
    std::ranges::transform(graph.tasks, durations.begin(), [](const Task& task) { return task.range.duration(); });
    std::ranges::transform(graph.edges, latencies.begin(), &TaskEdge::latency);
}

std::vector<TimeRange> replay(const TaskGraph& graph, const Timings& timings)
{
    std::vector<TimeRange> times(graph.tasks.size());
    for (const TaskId task : graph.order) {
        std::optional<Time> start;
        for (std::uint32_t edge = graph.firstEdges[task]; edge < graph.firstEdges[task + 1]; ++edge) {
            const TaskId from = graph.edges[edge].from;
            Time latency = timings.latencies[edge];
            if (latency == Timings::removed)
                continue;
            // An overlap shrinks with what it overlaps.
            if (const Time recorded = graph.tasks[from].range.duration();
                latency < 0 && times[from].duration() < recorded)
                latency = static_cast<Time>(static_cast<double>(latency) * static_cast<double>(times[from].duration()) /
                                            static_cast<double>(recorded));
            start = std::max(start.value_or(-timeLimit), shifted(times[from].end, latency));
        }
        times[task].start = start.value_or(graph.tasks[task].range.start);
        times[task].end = shifted(times[task].start, timings.durations[task]);
    }
    return times;
}

std::vector<PathPiece> criticalPathOf(const TaskGraph& graph, TaskId work)
{
    std::vector<PathPiece> path;
    if (work == 0)
        return path;
    TaskId task = lastWorkOf(graph, work);
    Time until = graph.tasks[task].range.end;
    const auto reachBackTo = [&](Time start, std::optional<Dependency> latencyOf) {
        if (start < until)
            path.push_back({{start, std::exchange(until, start)}, task, latencyOf});
    };
    for (reachBackTo(graph.tasks[task].range.start, {}); !graph.edgesOf(task).empty();
         reachBackTo(graph.tasks[task].range.start, {})) {
        const TaskEdge& edge = graph.edgesOf(task).front();
        reachBackTo(graph.tasks[edge.from].range.end, edge.kind);
        task = edge.from;
    }
    std::ranges::reverse(path);
    return path;
}

std::vector<Time> slacksOf(const TaskGraph& graph)
{
    std::vector<Time> slacks(graph.tasks.size(), timeLimit);
    const Time end = graph.workCount == 0 ? 0 : graph.tasks[lastWorkOf(graph, graph.workCount)].range.end;
    for (const TaskId task : std::views::reverse(graph.order)) {
        const TimeRange range = graph.tasks[task].range;
        if (task < graph.workCount)
            slacks[task] = std::min(slacks[task], end - range.end);
        for (const TaskEdge& edge : graph.edgesOf(task)) {
            const Time spare = range.start - graph.tasks[edge.from].range.end - edge.latency;
            slacks[edge.from] = std::min(slacks[edge.from], shifted(slacks[task], spare));
        }
    }
    return slacks;
}

} // namespace warpline
