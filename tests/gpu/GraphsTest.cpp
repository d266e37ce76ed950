// The structure of real graphs.

#include "core/model/CuptiValues.h"
#include "core/model/Names.h"
#include "core/present/graphs/GraphTables.h"
#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using namespace testing;

/// Each edge as "earlier > later", with a star if it is on the path.
std::vector<std::string> edgesIn(const Trace& trace, const LaunchedGraph& graph)
{
    const auto nameOf = [&](const GraphNode& node) { return std::string(bareName(nameOfNode(trace, node))); };
    std::vector<std::string> edges;
    for (const GraphNode& node : graph.nodes) {
        for (const std::uint32_t index : node.awaited) {
            const GraphNode& awaited = graph.nodes.at(index);
            edges.push_back(nameOf(awaited) + " > " + nameOf(node) + (node.isOnPath && awaited.isOnPath ? " *" : ""));
        }
    }
    return edges;
}

TEST_F(OnGpu, AGraphHasItsEdgesAndItsHostNode)
{
    const Trace& trace = recordWhole({testFile("branches")});
    const std::vector<LaunchedGraph> graphs = graphsOf(trace);
    ASSERT_THAT(graphs, ElementsAre(FieldsAre(_, _, 10, Gt(20 * millisecond), true, _)));
    EXPECT_THAT(edgesIn(trace, graphs[0]),
                UnorderedElementsAre("split > left", "split > right *", "right > Host node *", "left > join",
                                     "Host node > join *"));
    EXPECT_THAT(trace.catalog().run.driver, MatchesRegex("[0-9]+(\\.[0-9]+)+"));
}

TEST_F(OnGpu, TheRoundsOfAWhileNodeArePartOfItsLaunch)
{
    const Trace& trace = record({testFile("loop_node")});
    if (m_outcome.out.empty() || cudaVersionOfCupti(cudaProcessesOf(trace).at(0).cupti.version) < 12060)
        GTEST_SKIP() << "this CUDA does not trace conditional nodes";
    const std::vector<LaunchedGraph> graphs = graphsOf(trace);
    ASSERT_THAT(graphs, ElementsAre(FieldsAre(_, _, 6, _, true, _)));
    EXPECT_THAT(edgesIn(trace, graphs[0]),
                ElementsAre("beforeLoop > Conditional node *", "Conditional node > inLoop *"));
    for (const Event& call : eventsNamed(trace, "cudaGraphLaunch"))
        EXPECT_THAT(launchOf(trace, call).work, SizeIs(8));
}

} // namespace
} // namespace warpline::test
