// Armed runs and whole graphs, on a real GPU.

#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"

namespace warpline::test {
namespace {

using namespace testing;

class Armed : public OnGpu, public WithParamInterface<const char*> {
protected:
    /// Of the kernels of that name in the second half of a part. The first few may have been launched before it.
    Counts launchCallsOf(std::string_view kernel) const
    {
        Counts calls;
        const std::vector<Event> all = eventsNamed(*m_trace, kernel);
        for (const Event& each : std::span(all).subspan(all.size() / 2)) {
            const std::optional<Event> call = launchOf(*m_trace, each).call;
            ++calls[call ? m_trace->nameOf(*call) : "none"];
        }
        return calls;
    }

    void expectAWholePart(const std::string& path)
    {
        m_trace = openTrace(path);
        const Summary summary = summarize(*m_trace);
        EXPECT_THAT(std::pair(summary.complete, summary.warnings), Pair(true, IsEmpty()));
        EXPECT_THAT(launchCallsOf("alone()"), ElementsAre(Key("cudaLaunchKernel")));
        EXPECT_THAT(launchCallsOf("inGraph()"), ElementsAre(Key("cudaGraphLaunch")));
        EXPECT_THAT(eventsNamed(*m_trace, "step"), SizeIs(Ge(50)));
        ASSERT_THAT(eventsNamed(*m_trace, "alone()"), Not(IsEmpty()));
        EXPECT_EQ(streamKindOf(eventsNamed(*m_trace, "alone()").front()), StreamKind::LegacyDefault);
        EXPECT_GT(m_trace->gpus().at(0).device.limits.multiprocessors, 0U);
    }
};

TEST_P(Armed, EachOfManyTriggersGivesATraceAndNoKernelIsLost)
{
    Child recorder(warplineCommand(
        {"record", "--armed", "-o", m_folder / "run.wlt", "--", testFile("triggered"), GetParam(), m_folder / "done"}));
    ASSERT_TRUE(recorder.prints("working"));
    for (int count = 0; count < 10 && !HasFailure(); ++count) {
        SCOPED_TRACE(count);
        const Outcome outcome = runWarpline({"trigger", std::to_string(recorder.pid()), "--duration", "0.7"});
        ASSERT_THAT(outcome, FieldsAre(0, EndsWith(".wlt\n"), ""));
        expectAWholePart(outcome.out.substr(0, outcome.out.size() - 1));
    }
    writeFile(m_folder / "done", "");
    const Outcome outcome = recorder.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Each, Armed, Values("plain", "threads", "captures"),
                         [](const auto& each) { return each.param; });

using WholeGraphs = OnGpu;

TEST_F(WholeGraphs, EachLaunchIsOnePieceOfWorkWithItsCall)
{
    const Trace& trace = recordWhole({"sh", "-c", "echo graph 100 | $0", testFile("launches")}, {"--whole-graphs"});
    const std::vector<Event> graphs = eventsOf(trace, EventKind::GraphLaunch);
    ASSERT_THAT(graphs, SizeIs(100));
    EXPECT_THAT(eventsOf(trace, EventKind::Kernel), IsEmpty());
    EXPECT_EQ(trace.nameOf(launchOf(trace, graphs.back()).call.value_or(graphs.back())), "cudaGraphLaunch");
}

} // namespace
} // namespace warpline::test
