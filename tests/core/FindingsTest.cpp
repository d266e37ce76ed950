// Each finding, on a loop that has the fault and on one that lacks it.

#include "core/present/findings/Findings.h"

#include "core/import/OpenTrace.h"
#include "tests/support/Script.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using namespace testing;

using Savings = std::map<std::string, Time>;

/// In microseconds by kind, with "!" after those of start-up. `step` gets the time at which it begins.
Savings savingsOf(Time period, Time steps, const std::function<void(Script&, Time)>& step)
{
    Script script;
    script.catalog().links = {{.kind = LinkKind::Pcie, .bytesPerSecond = 20'000'000'000}};
    script.catalog().streams.push_back({.context = 1, .id = 13, .kind = StreamKind::Blocking});
    script.catalog().streams.push_back({.context = 1, .id = 14, .kind = StreamKind::NonBlocking});
    // Two launches of one kernel end the start-up.
    script.launch("warm", 0, 5, 10);
    script.launch("warm", 5, 10, 25);
    for (Time index = 0; index < steps; ++index)
        step(script, 20 + (index * period));
    Savings savings;
    for (const Finding& finding : findingsOf(*script.finish()).all) {
        savings[std::string(finding.kind) + (finding.isStartUp() ? "!" : "")] = finding.saving / microsecond;
        EXPECT_THAT((std::array{finding.evidence, finding.arithmetic, finding.remedy}), Each(EndsWith(".")));
    }
    return savings;
}

TEST(Finding, OfABlockingCopyIsBoundedByTheGapAndByTheTimeBlocked)
{
    // Ten gaps of 2,514 µs, and the nine of 10 µs before the next step's launch.
    EXPECT_EQ(savingsOf(6600, 10, [](Script& script, Time at) { script.blockingCopy(at, 2500); }),
              (Savings{{"blocking-copy", 25'230}}));
    EXPECT_EQ(savingsOf(13'100, 10, [](Script& script, Time at) { script.blockingCopy(at, 9000); }),
              (Savings{{"blocking-copy", 40'000}, {"host-code", 90'140}}));
    EXPECT_EQ(savingsOf(4100, 10, [](Script& script, Time at) { script.blockingCopy(at, 0); }), Savings());
}

TEST(Finding, OfASynchronise)
{
    const auto withHostCode = [](Time time) {
        return savingsOf(1005 + time, 10, [](Script& script, Time at) {
            script.launch("step", at, at + 5, at + 1000);
            script.host("cudaDeviceSynchronize", at + 5, at + 1002);
        });
    };
    EXPECT_EQ(withHostCode(500), (Savings{{"synchronization", 9 * 510}}));
    EXPECT_EQ(withHostCode(0), Savings());
}

TEST(Finding, OfLaunchBoundWork)
{
    const auto lasting = [](Time time) {
        return savingsOf(20, 101, [=](Script& script, Time at) { script.launch("step", at, at + 5, at + 5 + time); });
    };
    EXPECT_EQ(lasting(2), (Savings{{"launch-bound", 1800}}));
    EXPECT_EQ(lasting(20), Savings());
}

TEST(Finding, OfAllocationIsALoopOnlyWithReleases)
{
    const auto calling = [](const char* second) {
        return savingsOf(1500, 11, [=](Script& script, Time at) {
            script.launch("step", at, at + 5, at + 1005);
            script.host(second, at + 1010, at + 1100);
            script.host("cudaMalloc", at + 1100, at + 1490);
        });
    };
    EXPECT_EQ(calling("cudaFree"), (Savings{{"allocation-in-loop", 5000}}));
    EXPECT_EQ(calling("cudaMalloc"), (Savings{{"allocation", 5000}}));
}

/// Each step copies 2 MB in `copying` µs, and then computes for 1 ms; or both at once.
Savings savingsOfCopies(MemoryKind memory, Time copying, bool overlaps)
{
    return savingsOf(overlaps ? 1000 : 1000 + copying, 10, [=](Script& script, Time at) {
        script.host("cudaMemcpyAsync", at, at + 2);
        script.transfer(CopyDirection::HostToDevice, memory, 2'000'000, at + 5, at + 5 + copying, overlaps ? 14 : 7);
        script.launch("step", at + 2, at + 5 + (overlaps ? 0 : copying), at + 1005 + (overlaps ? 0 : copying));
    });
}

TEST(Finding, OfPageableCopiesAndOfCopiesThatCouldOverlap)
{
    EXPECT_EQ(savingsOfCopies(MemoryKind::Pageable, 400, false),
              (Savings{{"pageable-copies", 3000}, {"no-overlap", 4000}}));
    EXPECT_EQ(savingsOfCopies(MemoryKind::Pinned, 100, false), (Savings{{"no-overlap", 1000}}));
    EXPECT_EQ(savingsOfCopies(MemoryKind::Pinned, 100, true), Savings());
}

TEST(Finding, OfManySmallCopies)
{
    const auto beside = [](Time kernel) {
        return savingsOf(kernel + 3, 200, [=](Script& script, Time at) {
            script.host("cudaMemcpyAsync", at, at + 1);
            script.transfer(CopyDirection::HostToDevice, MemoryKind::Pinned, 64, at + 5, at + 8);
            script.launch("step", at + 1, at + 8, at + 8 + kernel);
        });
    };
    EXPECT_EQ(beside(20), (Savings{{"small-copies", 600}}));
    EXPECT_EQ(beside(1000), Savings());
}

TEST(Finding, OfTheLegacyDefaultStream)
{
    const auto alternatingWith = [](std::uint32_t stream) {
        return savingsOf(200, 10, [=](Script& script, Time at) {
            script.launch("one", at, at + 5, at + 105, stream, 100);
            script.launch("other", at + 5, at + 105, at + 205, Sketch::defaultStream, 100);
        });
    };
    EXPECT_EQ(alternatingWith(13), (Savings{{"default-stream", 1000}}));
    EXPECT_EQ(alternatingWith(14), Savings());
}

TEST(Finding, OfTheLegacyDefaultStreamIgnoresOtherProcesses)
{
    const auto takingTurns = [](Script& script, Time at) {
        if (script.catalog().processes.size() == 1) {
            script.catalog().processes.push_back({.host = "node", .pid = 101, .name = "app", .complete = true});
            script.catalog().streams.push_back({.process = 1, .context = 1, .id = 13, .kind = StreamKind::Blocking});
        }
        script.launch("one", at, at + 5, at + 105, Sketch::defaultStream, 100);
        script.add(Sketch::stream(13, 1), {.kind = EventKind::Kernel, .launch = {.grid = {100, 1, 1}}}, "other",
                   Script::micros(at + 105, at + 205));
    };
    EXPECT_THAT(savingsOf(200, 10, takingTurns), Not(Contains(Key("default-stream"))));
}

TEST(Finding, OfSmallGrids)
{
    const auto launching = [](const char* name, std::uint32_t blocks) {
        return savingsOf(1000, 10,
                         [=](Script& script, Time at) { script.launch(name, at, at + 5, at + 1005, 7, blocks); });
    };
    EXPECT_EQ(launching("step", 33), (Savings{{"small-grids", 7500}}));
    EXPECT_EQ(launching("step", 132), Savings());
    EXPECT_EQ(launching("ncclAllReduce", 33), (Savings{{"exposed-communication", 10000}}));
}

TEST(Finding, OfFailedCallsHoweverShortButNotOfAnswersToQueries)
{
    const auto failing = [](const char* name, std::uint32_t result) {
        return savingsOf(1000, 10, [=](Script& script, Time at) {
            script.launch("step", at, at + 5, at + 1005);
            script.call(name, Script::micros(at + 10, at + 11), 0, result);
        });
    };
    EXPECT_EQ(failing("cudaMalloc", 2), (Savings{{"failed-calls", 10}}));
    EXPECT_EQ(failing("cudaPointerGetAttributes", 1), Savings());
    EXPECT_EQ(failing("cudaEventSynchronize", 0), Savings());
}

TEST(Finding, OfSlowCallsAndOfLoadingWhichIsStartUp)
{
    const auto calling = [](const char* name) {
        return savingsOf(1500, 3, [=](Script& script, Time at) {
            script.launch("step", at, at + 5, at + 1005);
            script.host(name, at + 1010, at + 1490);
        });
    };
    EXPECT_EQ(calling("cudaGetDeviceProperties"), (Savings{{"slow-call", 1000}}));
    EXPECT_EQ(calling("cuModuleLoadData"), (Savings{{"module-load!", 1000}}));
}

TEST(Finding, InTheFirstRoundOfALoopIsStartUp)
{
    Script script;
    script.launch("a", 0, 5, 1000);
    script.launch("b", 5000, 5005, 6000);
    script.launch("a", 5010, 6000, 7000);
    script.launch("b", 8000, 8005, 9000);
    EXPECT_THAT(findingsOf(*script.finish()).all,
                ElementsAre(AllOf(Property(&Finding::isStartUp, false), Field(&Finding::saving, 1005 * microsecond)),
                            AllOf(Property(&Finding::isStartUp, true), Field(&Finding::saving, 4005 * microsecond))));
}

TEST(RecordedFindings, AWellPipelinedProgramGetsNone)
{
    const TracePointer trace = openTrace(WARPLINE_FIXTURES "/recordings/pipelined.wlt");
    EXPECT_EQ(eventsNamed(*trace, "Memcpy HtoD").size(), 200U);
    EXPECT_THAT(findingsOf(*trace).all, IsEmpty());
}

TEST(Finding, OfAllocationIsNoLoopIfAllIsFreedAtTheEnd)
{
    const Savings savings = savingsOf(1100, 10, [](Script& script, Time at) {
        script.host("cudaMalloc", at, at + 1000);
        script.launch("step", at + 1000, at + 1005, at + 1100);
        script.host("cudaFree", 20'000 + (at / 100), 20'001 + (at / 100));
    });
    EXPECT_THAT(savings, ElementsAre(Key("allocation")));
}

TEST(Finding, OfHostCodeStaysSteadyDespiteABriefLoadAndLeavesOutTimeAfterTheLaunch)
{
    EXPECT_THAT(savingsOf(10'000, 10,
                          [](Script& script, Time at) {
                              script.host("cuModuleLoadData", at + 5000, at + 5005);
                              script.launch("step", at + 9900, at + 9905, at + 10'000);
                          }),
                Contains(Pair("host-code", 9 * 9905)));
    EXPECT_THAT(
        savingsOf(10'000, 10, [](Script& script, Time at) { script.launch("step", at + 6, at + 9900, at + 10'000); }),
        ElementsAre(Key("late-start")));
}

TEST(Finding, OfASlowLaunchCall)
{
    const auto lasting = [](Time time) {
        return savingsOf(0, 1, [time](Script& script, Time at) {
            const Event call = script.host("cudaLaunchKernel", at, at + time);
            script.kernel("warm", Script::micros(at + time + 5, at + time + 1000), call.correlation);
        });
    };
    EXPECT_THAT(lasting(5000), ElementsAre(Pair("slow-launch", 5000)));
    EXPECT_THAT(lasting(4), IsEmpty());
}

TEST(Finding, OfPageableCopiesIsNotDilutedByOthersThatKernelsHide)
{
    const Savings savings = savingsOf(100'000, 5, [](Script& script, Time at) {
        script.launch("step", at, at + 5, at + 90'000);
        script.host("cudaMemcpyAsync", at + 5, at + 9);
        script.transfer(CopyDirection::HostToDevice, MemoryKind::Pinned, 1 << 30, at + 20, at + 89'000, 14);
        script.host("cudaMemcpyAsync", at + 10, at + 14);
        script.transfer(CopyDirection::HostToDevice, MemoryKind::Pageable, 20'000'000, at + 90'000, at + 100'000);
    });
    EXPECT_THAT(savings, Contains(Pair("pageable-copies", 45'000)));
}

} // namespace
} // namespace warpline::test
