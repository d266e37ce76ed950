// Causes, call sites and findings on a real GPU.

#include "core/present/findings/Findings.h"
#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Planted.h"

namespace warpline::test {
namespace {

using namespace testing;

TEST_F(OnGpu, EachPlantedGapGetsItsCauseCulpritAndLine)
{
    const Trace& trace = recordWhole({testFile("gaps")});
    expectPlantedGaps(trace, m_outcome.out);
    EXPECT_THAT(m_outcome.err, HasSubstr("Remedy:"));
}

TEST_F(OnGpu, ItemInPyTorchIsABlockingCopyAtItsLine)
{
    if (!hasPyTorch())
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    expectPyTorchsCupti();
    const Trace& trace = recordWhole({"python3", testFile("item.py")});
    expectGapsOfItem(trace, m_outcome.out);
}

TEST_F(OnGpu, HostSamplesOfPyTorchHaveItsNativeFramesWithinTheScriptsOwn)
{
    if (!hasPyTorch())
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    expectPyTorchsCupti();
    const Trace& trace = recordWhole({"python3", "-c",
                                      "import torch\n"
                                      "x = torch.zeros(8, device='cuda')\n"
                                      "def launch():\n"
                                      "    for _ in range(100_000): x.add_(1)\n"
                                      "launch()"});
    if (!trace.catalog().run.hostLimits.empty())
        GTEST_SKIP() << trace.catalog().run.hostLimits.front();
    EXPECT_THAT(runWarpline({"report", "host", m_folder / "run.wlt", "--by", "folded", "--all-frames"}).out,
                AllOf(ContainsRegex(";launch \\(<string>\\);[^\n]*libtorch_cuda[^\n]*libcuda.so"),
                      HasSubstr("_find_and_load")));
}

TEST_F(OnGpu, TheCardsClocksPowerAndTemperatureAreRead)
{
    const Trace& trace = recordWhole({testFile("remedies"), "pageable"});
    for (const auto& [name, least, most] : {std::tuple("SM clock", 100U, 4000U),
                                            {"Memory clock", 100U, 20000U},
                                            {"Power", 1U, 2000U},
                                            {"Temperature", 5U, 110U}})
        EXPECT_THAT(eventsNamed(trace, name),
                    AllOf(Not(IsEmpty()), Each(Field(&Event::amount, AllOf(Ge(least), Le(most))))))
            << name;
}

TEST_F(OnGpu, LaunchSitesAndQueueTimesAreRecordedOnlyOnRequest)
{
    for (const bool isAsked : {false, true}) {
        const Trace& trace =
            recordWhole({testFile("gaps")}, isAsked ? std::vector<std::string>{"--launch-sites", "--queue-times"}
                                                    : std::vector<std::string>{"--no-call-sites"});
        const Event kernel = onlyEvent(trace, "afterTurnaround()");
        EXPECT_EQ(
            std::ranges::any_of(
                trace.frames(trace.signature(launchOf(trace, kernel).call.value().signature).stack),
                [](const StackFrame& frame) { return frame.function.find("plantQueuedGaps") != std::string::npos; }),
            isAsked);
        EXPECT_EQ(trace.signature(eventsNamed(trace, "cudaMemcpy").at(0).signature).stack != StackRef(), isAsked);
        EXPECT_EQ(trace.signature(kernel.signature).has(Flag::QueueTimes), isAsked);
        EXPECT_EQ(kernel.detail > millisecond && kernel.detail >= kernel.amount, isAsked); // It is queued behind 3 ms.
    }
}

TEST_F(OnGpu, EachFaultIsFoundAndItsRemedyEndsIt)
{
    for (const auto& [fault, kind] : {std::pair("blocking", "blocking-copy"),
                                      {"pageable", "pageable-copies"},
                                      {"allocation", "allocation-in-loop"}}) {
        const Findings faulty = findingsOf(recordWhole({testFile("remedies"), fault}));
        EXPECT_THAT(faulty.all, Contains(Field(&Finding::kind, kind)));
        EXPECT_THAT(findingsOf(recordWhole({testFile("remedies"), fault, "fixed"})).all,
                    Not(Contains(Field(&Finding::kind, kind))));
    }
    EXPECT_TRUE(findingsOf(recordWhole({testFile("remedies"), "pipelined"})).isHealthy);
}

TEST_F(OnGpu, DoctorMeasuresALaunchWithAndWithoutTheCollector)
{
    EXPECT_THAT(runWarpline({"doctor"}).out,
                ContainsRegex("an empty launch costs [0-9.]+ .*s, and [0-9.]+ .*s while it is recorded"));
}

} // namespace
} // namespace warpline::test
