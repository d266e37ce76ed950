#include "capture/collector/GraphWatcher.h"

#include "core/journal/JournalWriter.h"
#include "core/present/graphs/GraphTables.h"
#include "tests/capture/Collecting.h"
#include "tests/support/GraphScript.h"

namespace warpline::test {
namespace {

using namespace testing;

/// Tells what driver 580 does, in its order. A node's handle is the id that it has at first, and a graph's its number.
class WatchingGraphs : public Test {
protected:
    WatchingGraphs() { m_journal.add(Process{.pid = 1}); }

    void tell(CUpti_CallbackId id, std::uint64_t node, std::uint64_t other = 0, CUgraphNodeType type = {})
    {
        m_watcher.onCallback(id,
                             {.graph = std::bit_cast<CUgraph>(node >> 32),
                              .node = std::bit_cast<CUgraphNode>(node),
                              .nodeType = type,
                              .dependency = std::bit_cast<CUgraphNode>(other),
                              .graphExec = std::bit_cast<CUgraphExec>(node >> 32)},
                             m_thread, Sketch::origin);
    }

    void clone(
        std::uint64_t node, CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL,
        const std::function<void()>& cloneBody = [] {})
    {
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING, node, 0, type);
        cloneBody();
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node);
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, node);
    }

    void join(std::uint64_t earlier, std::uint64_t later)
    {
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, later, earlier);
    }

    GraphStructure instantiate(std::uint32_t graph, const std::function<void()>& rewrite = [] {})
    {
        tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING, idOf(graph, 0));
        rewrite();
        tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED, idOf(graph, 0));
        m_watcher.writeDown(m_journal);
        m_journal.flush();
        return graphStructureOf(*openTrace(m_folder.path()), 0);
    }

    static std::uint64_t idOf(std::uint32_t graph, std::uint32_t index) { return GraphScript::node(graph, index); }

    TempFolder m_folder;
    JournalWriter m_journal{m_folder / "run.wlj"};
    std::uint32_t m_thread = 1;
    std::map<std::uint64_t, std::uint64_t> m_newIds;
    std::map<std::uint64_t, std::uint64_t> m_told;
    GraphWatcher m_watcher{[this](CUgraphNode node) {
                               return m_newIds
                                   .try_emplace(std::bit_cast<std::uint64_t>(node), std::bit_cast<std::uint64_t>(node))
                                   .first->second;
                           },
                           [this](std::uint64_t before, std::uint64_t after) { m_told[before] = after; }};
};

TEST_F(WatchingGraphs, AnExecutableGraphHasTheProgramsEdgesAndNotTheDriversOwn)
{
    clone(idOf(2, 0));
    clone(idOf(3, 0));
    m_thread = 2;
    tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING, idOf(9, 0), 0, CU_GRAPH_NODE_TYPE_GRAPH);
    m_thread = 1;
    clone(idOf(3, 1), CU_GRAPH_NODE_TYPE_HOST);
    clone(idOf(3, 2));
    join(idOf(3, 0), idOf(3, 1));
    join(idOf(3, 1), idOf(3, 2));
    tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING, idOf(4, 1));
    join(idOf(4, 0), idOf(4, 1));
    const auto addOwnNode = [&] {
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING, idOf(3, 3));
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, idOf(3, 3));
        join(idOf(3, 3), idOf(3, 0));
    };
    EXPECT_THAT(instantiate(3, addOwnNode),
                ElementsAre(Pair(idOf(3, 0), FieldsAre(NodeType::Kernel, IsEmpty(), 0)),
                            Pair(idOf(3, 1), FieldsAre(NodeType::Host, ElementsAre(idOf(3, 0)), 0)),
                            Pair(idOf(3, 2), FieldsAre(NodeType::Kernel, ElementsAre(idOf(3, 1)), 0))));
}

TEST_F(WatchingGraphs, TheNodesOfNestedChildGraphsHaveTheirNewIdsAndTheirOwners)
{
    clone(idOf(4, 0), CU_GRAPH_NODE_TYPE_GRAPH, [&] {
        clone(idOf(5, 0));
        clone(idOf(5, 1), CU_GRAPH_NODE_TYPE_GRAPH, [&] { clone(idOf(6, 0)); });
        join(idOf(5, 0), idOf(5, 1));
    });
    clone(idOf(4, 1));
    join(idOf(4, 0), idOf(4, 1));
    const auto flatten = [&] {
        m_newIds = {{idOf(5, 0), idOf(4, 2)}, {idOf(6, 0), idOf(4, 3)}, {idOf(5, 1), 0}};
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, idOf(4, 0));
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, idOf(5, 1));
    };
    const std::uint64_t inner = idOf(4, 0xFFFF'FFFF);
    EXPECT_THAT(instantiate(4, flatten),
                ElementsAre(Pair(idOf(4, 0), FieldsAre(NodeType::ChildGraph, IsEmpty(), 0)),
                            Pair(idOf(4, 1), FieldsAre(NodeType::Kernel, ElementsAre(idOf(4, 3)), 0)),
                            Pair(idOf(4, 2), FieldsAre(NodeType::Kernel, ElementsAre(idOf(4, 0)), idOf(4, 0))),
                            Pair(idOf(4, 3), FieldsAre(NodeType::Kernel, ElementsAre(inner), inner)),
                            Pair(inner, FieldsAre(NodeType::ChildGraph, ElementsAre(idOf(4, 2)), idOf(4, 0)))));
    EXPECT_THAT(m_told, IsSupersetOf({Pair(idOf(5, 0), idOf(4, 2)), Pair(idOf(6, 0), idOf(4, 3))}));
}

TEST_F(WatchingGraphs, AHandleThatIsUsedAgainHasNoNodesOfItsLastGraph)
{
    clone(idOf(2, 5));
    tell(CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING, idOf(2, 0));
    clone(idOf(2, 0));
    EXPECT_THAT(instantiate(2), ElementsAre(Key(idOf(2, 0))));
}

TEST_F(Collecting, AGraphThatWasBuiltInAPauseHasItsEdges)
{
    record("$0 capture other 2 instantiate start replay replay", {"--profiler-api"});
    const TracePointer trace = openTrace(m_path);
    const std::vector<LaunchedGraph> graphs = graphsOf(*trace);
    ASSERT_THAT(graphs, ElementsAre(FieldsAre(_, 2, 2, _, true, SizeIs(3))));
    EXPECT_EQ(nameOfNode(*trace, graphs[0].nodes[0]), "other()");
    EXPECT_THAT(graphs[0].nodes[2].awaited, ElementsAre(1));
}

TEST_F(Collecting, DiffSaysThatTheDriverHasChanged)
{
    record("$0 1");
    const std::string before = std::exchange(m_path, m_folder / "after.wlt");
    m_setting.environment.emplace_back("STAND_IN_FAULT=driver-535");
    record("$0 1");
    EXPECT_THAT(runWarpline({"diff", before, m_path}).err,
                HasSubstr("different drivers: 580.1 before, and 535.1 after"));
}

} // namespace
} // namespace warpline::test
