// CUDA graphs: their launches, their shape, and the critical path through them.

#include "core/analysis/path/PathTimes.h"
#include "core/derive/Passes.h"
#include "core/import/OpenTrace.h"
#include "core/present/graphs/GraphTables.h"
#include "core/present/path/WhatIf.h"
#include "core/present/reports/Report.h"
#include "core/query/Queries.h"
#include "tests/support/GraphScript.h"
#include "tests/support/Sandbox.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <regex>

namespace warpline::test {
namespace {

using namespace testing;

/// Each node as "name start-end after", in microseconds, with a star on the path.
std::vector<std::string> shapeOf(const Trace& trace, std::size_t index = 0)
{
    const LaunchedGraph graph = graphsOf(trace).at(index);
    std::vector<std::string> lines;
    for (const GraphNode& node : graph.nodes) {
        std::string line = fmt::format("{}{} {}-{}", node.isOnPath ? "*" : "", nameOfNode(trace, node),
                                       node.span.start / microsecond, node.span.end / microsecond);
        for (const std::uint32_t awaited : node.awaited)
            line += " <" + nameOfNode(trace, graph.nodes.at(awaited));
        lines.push_back(line + (node.owner ? fmt::format(" in {}", *node.owner) : ""));
    }
    return lines;
}

TracePointer branchingGraph(bool recordsEdges)
{
    GraphScript script;
    script.launchBranches(recordsEdges);
    return script.finish();
}

/// In microseconds, with one kernel twice as fast.
Time stepWithFaster(const Trace& trace, const std::string& kernel)
{
    const WhatIf question{{{kernel, [&](const std::string& name) { return name == kernel; }, 2}}};
    return answerTo(question, Simulation(trace)).predictedStep.value() / microsecond;
}

TEST(Graphs, HaveTheirRecordedEdgesAndAHostNodeThatHeldOneUpIsOnThePath)
{
    EXPECT_THAT(shapeOf(*branchingGraph(true)),
                ElementsAre("*split 0-100", "left 101-401 <split", "*right 102-400 <split", "*Host node 400-690 <right",
                            "late 402-440 <right", "*join 690-890 <left <Host node"));
}

TEST(Graphs, WithoutRecordedEdgesHaveThemInferredAndSaySo)
{
    const TracePointer trace = branchingGraph(false);
    EXPECT_THAT(shapeOf(*trace), ElementsAre("*split 0-100", "*left 101-401 <split", "right 102-400 <split",
                                             "*late 402-440 <left <right", "*join 690-890 <late"));
    EXPECT_THAT(sentenceOnGraph(graphsOf(*trace).at(0)), HasSubstr("inferred"));
}

TEST(Graphs, AReplayFollowsTheRecordedEdges)
{
    const TracePointer trace = branchingGraph(true);
    EXPECT_EQ(stepWithFaster(*trace, "right"), 1000 - 149);
    EXPECT_EQ(stepWithFaster(*trace, "left"), 1000);
    EXPECT_EQ(stepWithFaster(*trace, "late"), 1000);
    const Simulation simulation(*trace);
    EXPECT_THAT(
        pathTimesOf(simulation, simulation.path()),
        Contains(AllOf(Field(&PathTime::part, PathPart::Callback), Field(&PathTime::onPath, 2900 * microsecond))));
}

TEST(Graphs, TheBodyOfAWhileNodeIsPartOfItsLaunch)
{
    GraphScript script;
    script.launchLoops();
    const TracePointer trace = script.finish();
    EXPECT_THAT(graphsOf(*trace), ElementsAre(FieldsAre(0, 4, 10, 6900 * microsecond, true, _)));
    EXPECT_THAT(shapeOf(*trace),
                ElementsAre("*begin 0-40", "*Conditional node 40-640 <begin", "*relax 50-600 <Conditional node in 1",
                            "*test 201-640 <relax in 1", "*finish 650-690 <test"));
    const Event call = eventsNamed(*trace, "cudaGraphLaunch").at(1);
    EXPECT_THAT(launchOf(*trace, call).work, SizeIs(8));
    EXPECT_THAT(launchOf(*trace, eventsNamed(*trace, "relax").at(4)), FieldsAre(call, SizeIs(8)));
    EXPECT_EQ(stepWithFaster(*trace, "relax"), 1000 - (3 * 75));
}

TEST(Graphs, EachOfTwoConditionalNodesInARowGetsItsOwnBody)
{
    GraphScript script;
    script.declare(GraphScript::node(1, 0), NodeType::Kernel);
    for (const std::uint32_t index : {1U, 2U}) {
        script.declare(GraphScript::node(1, index), NodeType::Conditional, {index - 1});
        script.putInBody(GraphScript::node(1, 2 + index), index);
    }
    script.run("begin", GraphScript::node(1, 0), 10, 20, script.host("cudaGraphLaunch", 0, 5).correlation);
    script.run("first", GraphScript::node(1, 3), 30, 40, 0);
    script.run("second", GraphScript::node(1, 4), 50, 60, 0);
    EXPECT_THAT(shapeOf(*script.finish()),
                ElementsAre("*begin 0-10", "*Conditional node 10-30 <begin", "*first 20-30 <Conditional node in 1",
                            "*Conditional node 30-50 <first", "*second 40-50 <Conditional node in 3"));
}

TEST(Graphs, ABodyStaysInItsLaunchAfterALongPauseAndAtTheStartOfItsGraph)
{
    GraphScript script;
    for (Time at = 0; at < 3000; at += 1000) {
        const std::uint64_t first = script.host("cudaGraphLaunch", at, at + 5).correlation;
        const std::uint64_t other = script.host("cudaGraphLaunch", at + 5, at + 9).correlation;
        script.run("begin", GraphScript::node(1, 0), at + 10, at + 20, first);
        script.run("late", GraphScript::node(1, 2), at + 500, at + 510, 0);
        for (Time round = at + 20; round < at + 960; round += 100)
            script.run("leading", GraphScript::node(2, 2), round, round + 50, 0, 8);
        script.run("finish", GraphScript::node(2, 1), at + 980, at + 990, other, 8);
    }
    const TracePointer trace = script.finish();
    const std::vector<Event> calls = eventsNamed(*trace, "cudaGraphLaunch");
    EXPECT_THAT(launchOf(*trace, eventsNamed(*trace, "late").at(1)), FieldsAre(calls.at(2), SizeIs(2)));
    EXPECT_THAT(launchOf(*trace, eventsNamed(*trace, "leading").at(10)), FieldsAre(calls.at(3), SizeIs(11)));
}

TEST(Graphs, TheWaitForAHostNodeIsADependencyAndABodysSetUpIsTheGpusOwn)
{
    GraphScript script;
    script.launchBranches(true);
    script.launchLoops();
    const TracePointer trace = script.finish();
    std::ostringstream out;
    reportNamed("gaps").write(out, *trace, {{Format::Csv}});
    EXPECT_THAT(out.str(), AllOf(ContainsRegex("250000,dependency,cudaGraphLaunch"), ContainsRegex("turnaround.*relax"),
                                 Not(HasSubstr("unknown"))));
}

TEST(Graphs, RealRecordingsHaveTheirHostNodesBodiesAndChildGraphs)
{
    const auto shapeIn = [](const std::string& name, std::size_t index = 0) {
        std::vector<std::string> lines = shapeOf(*openTrace(WARPLINE_FIXTURES "/graphs/" + name), index);
        for (std::string& line : lines)
            line = std::regex_replace(line, std::regex(R"( \d+-\d+|\(.*?\))"), "");
        return lines;
    };
    EXPECT_THAT(shapeIn("branches.wlt"),
                ElementsAre("*split", "left <split", "*right <split", "*Host node <right", "*join <left <Host node"));
    EXPECT_THAT(shapeIn("loop_node.wlt"),
                ElementsAre("*beforeLoop", "*Conditional node <beforeLoop", "*inLoop <Conditional node in 1"));
    EXPECT_THAT(shapeIn("child.wlt", 1),
                ElementsAre("*a", "*Child graph <a", "*b <Child graph in 1", "*c <b in 1", "*d <c"));
}

TEST(Graphs, EdgesThatFormACircleAreCut)
{
    GraphScript script;
    const std::uint64_t call = script.host("cudaGraphLaunch", 0, 5).correlation;
    for (const std::uint32_t index : {0U, 1U}) {
        script.declare(GraphScript::node(1, index), NodeType::Kernel, {0, 1, 9});
        script.run(index == 0 ? "a" : "b", GraphScript::node(1, index), 10 + (index * 10), 20 + (index * 10), call);
    }
    const TracePointer trace = script.finish();
    EXPECT_THAT(shapeOf(*trace), ElementsAre("*a 0-10", "*b 10-20 <a"));
    EXPECT_EQ(Simulation(*trace).graph().order.size(), Simulation(*trace).graph().tasks.size());
}

TEST(Graphs, AreReportedForAPartOfTheRunWithEdgesFromBeforeIt)
{
    GraphScript script;
    script.launchBranches(true);
    script.launchLoops();
    const TracePointer trace = excerptOf(script.finish(), Script::micros(9000, 23'000));
    const auto report = [&](std::optional<std::uint32_t> graph) {
        ReportOptions options{{Format::Csv}};
        options.graph = graph;
        std::ostringstream out;
        reportNamed("graphs").write(out, *trace, options);
        return out.str();
    };
    EXPECT_EQ(report({}), "pid,graph,launches,nodes,total_ns,mean_ns,work_ns,path_ns,edges\n"
                          "100,4,3,5,2070000,690000,647000,647000,recorded\n"
                          "100,2,2,6,1780000,890000,936000,598000,recorded\n");
    EXPECT_THAT(report(4),
                AllOf(StartsWith("pid,graph,node,node_id,type,runs,start_ns,mean_ns,on_path,after,inside,name"),
                      HasSubstr("100,4,2,17179869187,kernel,3,50000,150000,true,1,1,relax")));
    EXPECT_THAT(errorFrom([&] { report(3); }), HasSubstr("no graph 3 was launched"));
    EXPECT_EQ(trace->whole().range().start, 1000 * microsecond);
}

} // namespace
} // namespace warpline::test
