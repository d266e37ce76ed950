// What differs between releases of CUPTI and of the driver, on a real GPU.

#include "core/model/CuptiValues.h"
#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Limits.h"

namespace warpline::test {
namespace {

using namespace testing;

std::vector<std::string> disguisedAs(const std::string& disguise)
{
    return {"-e", "LD_PRELOAD=" + testFile("libdisguise.so"), "-e", "DISGUISE=" + disguise};
}

TEST_F(OnGpu, ACuptiWithoutCountersRecordsAndSaysWhatTheyNeed)
{
    if (hasCounters())
        GTEST_SKIP() << "this CUPTI has counters";
    const auto refusal = AllOf(HasSubstr("CUDA 12.6 update 2 or later"), HasSubstr(chosenCupti()));
    EXPECT_THAT(summarize(record({testFile("graph")}, {"--sample"})).warnings, ElementsAre(refusal));
    EXPECT_EQ(summarize(*m_trace).kernels, 15U);

    EXPECT_THAT(rerun({"analyze", "-o", m_folder / "limits.wlt", "--", testFile("limits")}),
                FieldsAre(125, _, refusal));
    EXPECT_GT(summarize(*openTrace(m_folder / "limits.wlt")).kernels, 0U);
    EXPECT_THAT(rerun({"sweep", "-o", m_folder / "s.wlt", "--sizes", "1K,1M", "--", testFile("sizes"), "{}"}),
                FieldsAre(0, _, AllOf(refusal, HasSubstr("--bytes"))));
    EXPECT_THAT(runWarpline({"metrics", "dram"}), FieldsAre(1, "", refusal));
    EXPECT_THAT(runWarpline({"doctor"}), FieldsAre(0, refusal, ""));
}

TEST_F(OnGpu, PausingWhileOtherThreadsUseCudaKeepsJustTheWantedLaunches)
{
    const Trace& trace = record({testFile("pauses"), "1000"}, {"--profiler-api", "--time-limit", "20"});
    EXPECT_THAT(eventsNamed(trace, "wanted()"), SizeIs(1000));
    EXPECT_THAT(eventsNamed(trace, "unwanted()"), IsEmpty());
}

TEST_F(OnGpu, AWhileNodeRunsRightWheneverTheRecordingBegins)
{
    for (const auto& [options, launches] :
         std::map<std::vector<std::string>, std::uint64_t>{{{}, 6}, {{"--delay", "2.5"}, 5}, {{"--profiler-api"}, 5}}) {
        record({testFile("loop_node")}, options);
        if (m_outcome.out.empty())
            GTEST_SKIP() << "the program was built with a CUDA that has no conditional nodes";
        EXPECT_EQ(m_outcome.out, "42\n");
        SCOPED_TRACE(PrintToString(options));
        const Counts kernels = countByName(*m_trace, EventKind::Kernel);
        if (cudaVersionOfCupti(cudaProcessesOf(*m_trace).at(0).cupti.version) >= 12060)
            EXPECT_THAT(kernels, ElementsAre(Pair("beforeLoop()", launches), Pair(StartsWith("inLoop"), 7 * launches)));
        else
            EXPECT_THAT(summarize(*m_trace).warnings, ElementsAre(HasSubstr("conditional nodes")));
    }
}

TEST_F(OnGpu, AClockThatCountsFromBootAsUnderWslGivesWallTimes)
{
    const Trace& trace = recordWhole({testFile("threads")}, disguisedAs("wsl"));
    EXPECT_THAT(m_outcome.err, HasSubstr("disguised"));
    const auto& run = trace.catalog().run;
    EXPECT_THAT(trace.range(), FieldsAre(Gt(0), Lt(run.endUnixNs - run.originUnixNs)));
    for (const Event& kernel : eventsOf(trace, EventKind::Kernel))
        ASSERT_THAT(kernel.start - launchOf(trace, kernel).call.value().start, AllOf(Gt(-millisecond), Lt(second)));
}

TEST_F(WithCounters, BlocksAreTimedUnderADriverThatCannotNameKernels)
{
    std::vector<std::string> command{"analyze", "--count", "9", "-o", m_folder / "run.wlt"};
    std::ranges::move(disguisedAs("driver-535"), std::back_inserter(command));
    command.insert(command.end(), {"--", testFile("limits"), "others"});
    EXPECT_THAT(rerun(command), FieldsAre(0, _, Not(HasSubstr("did not come"))));
    const TracePointer trace = openTrace(m_folder / "run.wlt");
    const std::vector<Event> launches = measuredLaunches(*trace);
    ASSERT_THAT(launches, SizeIs(5));
    EXPECT_THAT(trace->measurementOf(launches.front())->blocks.problem, HasSubstr("before version 545")); // A node.
    for (const Event& launch : std::span(launches).subspan(1))
        EXPECT_THAT(trace->measurementOf(launch)->blocks.sms, SizeIs(1)) << m_outcome.err;
}

} // namespace
} // namespace warpline::test
