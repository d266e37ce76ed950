#include "capture/collector/GraphWatcher.h"

#include "core/journal/JournalWriter.h"
#include "core/present/graphs/GraphTables.h"
#include "tests/capture/Collecting.h"
#include "tests/support/GraphScript.h"

namespace warpline::test {
namespace {

using namespace testing;

/// A node's handle is its id, and a graph's its number.
class WatchingGraphs : public Test {
protected:
    WatchingGraphs() { m_journal.add(Process{.pid = 1}); }

    void tell(CUpti_CallbackId id, std::uint64_t node = 0, std::uint64_t other = 0,
              CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL, std::uint32_t thread = 1)
    {
        m_watcher.onCallback(id,
                             {.graph = std::bit_cast<CUgraph>(node >> 32),
                              .node = std::bit_cast<CUgraphNode>(node),
                              .originalNode = std::bit_cast<CUgraphNode>(other),
                              .nodeType = type,
                              .dependency = std::bit_cast<CUgraphNode>(other)},
                             thread, Sketch::origin);
    }

    void create(std::uint32_t index, const std::vector<std::uint32_t>& awaited,
                CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL)
    {
        for (const std::uint32_t each : awaited)
            tell(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, idOf(1, index), idOf(1, each));
        tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, idOf(1, index), 0, type);
    }

    /// The last node first.
    void clone(std::uint32_t from, std::uint32_t to, std::uint32_t nodes, std::uint32_t thread = 1)
    {
        while (nodes-- > 0)
            tell(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, idOf(to, nodes), idOf(from, nodes), {}, thread);
    }

    GraphStructure recorded()
    {
        m_watcher.writeDown(m_journal);
        m_journal.flush();
        return graphStructureOf(*openTrace(m_folder.path()), 0, {1, 2, 3, 4});
    }

    static std::uint64_t idOf(std::uint32_t graph, std::uint32_t index) { return GraphScript::node(graph, index); }

    TempFolder m_folder;
    JournalWriter m_journal{m_folder / "run.wlj"};
    GraphWatcher m_watcher{[](CUgraphNode node) { return std::bit_cast<std::uint64_t>(node); }};
};

TEST_F(WatchingGraphs, AnExecutableGraphHasTheEdgesThatItsOriginalHadAtThatTime)
{
    create(0, {});
    create(1, {0}, CU_GRAPH_NODE_TYPE_HOST);
    create(2, {0, 1});
    tell(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING, idOf(1, 2), idOf(1, 0));
    clone(1, 2, 3);
    tell(CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING, idOf(1, 0));
    tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING);
    clone(2, 3, 3);
    clone(2, 4, 3, 2);
    tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED);
    EXPECT_THAT(recorded(), ElementsAre(Pair(idOf(3, 0), FieldsAre(NodeType::Kernel, IsEmpty())),
                                        Pair(idOf(3, 1), FieldsAre(NodeType::Host, ElementsAre(idOf(3, 0)))),
                                        Pair(idOf(3, 2), FieldsAre(NodeType::Kernel, ElementsAre(idOf(3, 1))))));
}

TEST_F(WatchingGraphs, AHandleThatIsUsedAgainHasNoEdgesOfItsLastNode)
{
    create(1, {});
    create(0, {1});
    tell(CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING, idOf(1, 0));
    create(0, {});
    create(1, {});
    tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING);
    clone(1, 2, 2);
    tell(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED);
    EXPECT_THAT(recorded(), AllOf(SizeIs(2), Each(Pair(_, FieldsAre(NodeType::Kernel, IsEmpty())))));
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
