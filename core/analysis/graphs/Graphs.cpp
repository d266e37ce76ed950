#include "core/analysis/graphs/Graphs.h"

#include "core/query/Queries.h"
#include "core/query/Signatures.h"
#include "core/store/EventCursor.h"
#include "core/store/GraphLaunches.h"

#include <unordered_map>

namespace warpline {
namespace {

/// Sums the launches of one process's graphs.
class GraphSums {
public:
    GraphSums(const Trace& trace, std::uint32_t process) : m_trace(trace), m_process(process), m_signatures(trace) {}

    void add(const Event& work)
    {
        const Signature& signature = m_signatures.of(work);
        if (signature.graph == 0 || signature.kind == EventKind::GraphLaunch)
            return;
        const Track& track = m_trace.trackOf(work);
        const Event& launch =
            m_launches.try_emplace({track.device, track.context}, [this](const Event& bar) { addLaunch(bar); })
                .first->second.add(work);
        // Without ids, a node is known by its place in the launch.
        NodeSum& sum =
            m_graphs[m_signatures.of(launch).graph].nodes[work.graphNode() != 0 ? work.graphNode() : launch.amount];
        if (!sum.node.example)
            sum.node = {.id = work.graphNode(), .type = typeOf(signature.kind), .example = work};
        if (std::exchange(sum.launchStart, launch.start) != launch.start) {
            ++sum.launches;
            sum.starts += static_cast<double>(work.start - launch.start);
            sum.lastEnd = launch.start;
        }
        sum.ends += static_cast<double>(work.end - std::exchange(sum.lastEnd, work.end));
        ++sum.node.runs;
        sum.node.time = saturatedSum(sum.node.time, work.duration());
    }

    void finish(std::vector<LaunchedGraph>& all)
    {
        for (auto& [context, launches] : m_launches)
            launches.finish();
        std::set<std::uint32_t> ids;
        for (const auto& [id, sum] : m_graphs) {
            for (const auto& [node, unused] : sum.nodes)
                ids.insert(graphOfNode(node));
        }
        const GraphStructure structure = graphStructureOf(m_trace, m_process, ids);
        for (const auto& [id, sum] : m_graphs) {
            LaunchedGraph& graph = all.emplace_back(LaunchedGraph{m_process, id, sum.launches, sum.time});
            for (const auto& [key, each] : sum.nodes)
                graph.nodes.emplace_back(each.node).span = {static_cast<Time>(each.starts / each.launches),
                                                            static_cast<Time>(each.ends / each.launches)};
            addShape(graph, structure);
        }
    }

private:
    struct NodeSum {
        GraphNode node;
        double launches = 0;
        double starts = 0;
        double ends = 0;
        std::optional<Time> launchStart; ///< This and the next are of the last launch that it ran in.
        Time lastEnd = 0;
    };
    struct GraphSum {
        std::uint64_t launches = 0;
        Time time = 0;
        std::unordered_map<std::uint64_t, NodeSum> nodes;
    };

    static NodeType typeOf(EventKind kind)
    {
        if (kind == EventKind::Kernel)
            return NodeType::Kernel;
        return kind == EventKind::Copy ? NodeType::Copy : NodeType::Memset;
    }

    void addLaunch(const Event& bar)
    {
        GraphSum& sum = m_graphs[m_signatures.of(bar).graph];
        ++sum.launches;
        sum.time = saturatedSum(sum.time, bar.duration());
    }

    const Trace& m_trace;
    std::uint32_t m_process;
    Signatures m_signatures;
    std::map<std::pair<std::uint32_t, std::uint32_t>, GraphLaunches> m_launches; ///< By device and context.
    std::map<std::uint32_t, GraphSum> m_graphs;
};

} // namespace

bool hasGraphs(const Trace& trace)
{
    const auto isRow = [](const TraceTrack& each) { return each.track.kind == TrackKind::Graphs; };
    return std::ranges::any_of(trace.tracks(), isRow) && trace.totals(EventKind::GraphLaunch).empty();
}

std::vector<LaunchedGraph> graphsOf(const Trace& trace, const Progress& progress)
{
    constexpr std::uint64_t perReport = 1U << 16;
    std::set<std::uint32_t> processes;
    for (const TraceTrack& each : trace.tracks()) {
        if (each.track.kind == TrackKind::Graphs)
            processes.insert(each.track.process);
    }
    std::vector<LaunchedGraph> all;
    std::uint64_t done = 0;
    for (const std::uint32_t process : processes) {
        GraphSums sums(trace, process);
        for (EventCursor cursor(trace, tracksOfKinds(trace, {TrackKind::Stream}, process));
             const Event* work = cursor.next();) {
            if (progress && ++done % perReport == 0)
                progress(static_cast<double>(done) / static_cast<double>(trace.storedCount()));
            sums.add(*work);
        }
        sums.finish(all);
    }
    std::ranges::stable_sort(all, std::greater(), &LaunchedGraph::time);
    return all;
}

} // namespace warpline
