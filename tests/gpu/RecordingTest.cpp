// Real programs on a real GPU.

#include "capture/launcher/Machine.h"
#include "core/analysis/kernel/Occupancy.h"
#include "core/import/OpenTrace.h"
#include "core/present/Rows.h"
#include "core/present/Summary.h"
#include "core/protocol/Installation.h"
#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"

#include <gmock/gmock.h>

#include <iterator>
#include <set>
#include <sstream>

namespace warpline::test {
namespace {

using namespace testing;

template <typename Number>
std::vector<Number> numbersIn(const std::string& text)
{
    std::istringstream in(text);
    return {std::istream_iterator<Number>(in), {}};
}

constexpr std::string_view fromThread = "fromThread(int*)";

Counts kernelsOfThreadsProgram()
{
    return {{std::string(fromThread), 1000}, {"onLegacy()", 1}, {"onCreated()", 1}};
}

TEST_F(OnGpu, CountsAreExactWithStaticAndSharedCudart)
{
    for (const char* program : {"threads", "threads-shared"}) {
        const Trace& trace = recordWhole({testFile(program)});
        EXPECT_EQ(m_outcome.out, "1536000\n");
        EXPECT_EQ(countByName(trace, EventKind::Kernel), kernelsOfThreadsProgram());
        EXPECT_EQ(countByName(trace, EventKind::Copy), (Counts{{"Memcpy DtoH", 1}, {"Memcpy HtoD", 1}}));
        EXPECT_EQ(countByName(trace, EventKind::Memset), (Counts{{"Memset", 1}}));
        EXPECT_EQ(countByName(trace, EventKind::RuntimeCall)["cudaLaunchKernel"], 1002U);
    }
}

TEST_F(OnGpu, EachKernelLinksToALaunchOnItsThread)
{
    const Trace& trace = recordWhole({testFile("threads")});
    std::map<std::uint64_t, int> byThread;
    for (const Event& kernel : eventsNamed(trace, fromThread)) {
        const Event call = launchOf(trace, kernel).call.value();
        EXPECT_THAT(launchOf(trace, call).work, ElementsAre(kernel));
        EXPECT_EQ(streamKindOf(kernel), StreamKind::LegacyDefault);
        ++byThread[trace.trackOf(call).thread];
    }
    EXPECT_THAT(byThread, AllOf(SizeIs(4), Each(Pair(_, 250))));
}

TEST_F(OnGpu, ConfigurationsSizesAndMemoryKindsAreThoseOfTheProgram)
{
    const Trace& trace = recordWhole({testFile("threads")});
    const LaunchConfig launch = trace.signature(eventsNamed(trace, fromThread).at(0).signature).launch;
    EXPECT_EQ(launch.grid, (Dim3{2, 3, 4}));
    EXPECT_EQ(launch.block, (Dim3{8, 4, 2}));
    EXPECT_EQ(launch.dynamicShared, 512U);
    const Event download = onlyEvent(trace, "Memcpy DtoH");
    const Event upload = onlyEvent(trace, "Memcpy HtoD");
    EXPECT_EQ(download.amount, 4096U);
    EXPECT_EQ(trace.signature(download.signature).destination, MemoryKind::Pinned);
    EXPECT_EQ(upload.amount, 4U);
    EXPECT_EQ(trace.signature(upload.signature).source, MemoryKind::Pageable);
    EXPECT_EQ(onlyEvent(trace, "Allocate device memory").detail, onlyEvent(trace, "Free device memory").detail);
    EXPECT_GE(trace.catalog().findDevice(0, 0)->limits.sharedPerBlockOptIn, 65536U);
}

TEST_F(OnGpu, PerThreadDefaultStreamsAreToldFromTheLegacyOne)
{
    const Trace& trace = recordWhole({testFile("threads-per-thread")});
    EXPECT_EQ(countByName(trace, EventKind::Kernel), kernelsOfThreadsProgram());
    std::map<TrackId, int> byStream;
    for (const Event& kernel : eventsNamed(trace, fromThread)) {
        EXPECT_EQ(streamKindOf(kernel), StreamKind::PerThreadDefault);
        ++byStream[kernel.track];
    }
    EXPECT_THAT(byStream, AllOf(SizeIs(4), Each(Pair(_, 250))));
    EXPECT_EQ(streamKindOf(onlyEvent(trace, "onLegacy()")), StreamKind::LegacyDefault);
    EXPECT_EQ(streamKindOf(onlyEvent(trace, "onCreated()")), StreamKind::Blocking);
}

TEST_F(OnGpu, DriverLaunchesAndReturnCodesAreRecorded)
{
    const Trace& trace = recordWhole({testFile("driver")});
    EXPECT_EQ(countByName(trace, EventKind::Kernel), (Counts{{"from_driver", 37}}));
    EXPECT_EQ(countByName(trace, EventKind::DriverCall)["cuLaunchKernel"], 37U);
    EXPECT_EQ(trace.nameOf(launchOf(trace, eventsNamed(trace, "from_driver").at(0)).call.value()), "cuLaunchKernel");
    const Event failed = eventsNamed(trace, "cuModuleGetFunction").at(1);
    EXPECT_EQ(trace.text(trace.signature(failed.signature).resultName), "CUDA_ERROR_NOT_FOUND");
}

TEST_F(OnGpu, CopiesBetweenContextsAreThoseOfARunThatAskedForThemFromItsStart)
{
    const Counts always = countByName(recordWhole({testFile("contexts")}, {"--no-api"}), EventKind::Copy);
    EXPECT_THAT(always, Contains(Pair(_, 3)));
    EXPECT_EQ(countByName(recordWhole({testFile("contexts")}), EventKind::Copy), always);
}

TEST_F(OnGpu, AGraphIsWholeWheneverPeerCopiesBeginToBeRecorded)
{
    for (const char* moment : {"capturing", "launching"}) {
        const Trace& trace = recordWhole({testFile("graph"), moment});
        EXPECT_THAT(eventsNamed(trace, "cudaDeviceCanAccessPeer"), Not(IsEmpty())) << moment;
        const std::vector<Event> launches = eventsNamed(trace, "cudaGraphLaunch");
        ASSERT_THAT(launches, SizeIs(5));
        for (const Event& call : launches)
            EXPECT_THAT(launchOf(trace, call).work, SizeIs(5)) << moment;
    }
}

TEST_F(OnGpu, EachGraphLaunchLinksToAllItsNodes)
{
    const Trace& trace = recordWhole({testFile("graph")});
    EXPECT_EQ(countByName(trace, EventKind::Kernel), (Counts{{"first()", 5}, {"second()", 10}}));
    const std::vector<Event> launches = eventsNamed(trace, "cudaGraphLaunch");
    ASSERT_THAT(launches, SizeIs(5));
    for (const Event& call : launches) {
        std::set<std::uint64_t> nodes;
        for (const Event& work : launchOf(trace, call).work) {
            EXPECT_NE(trace.signature(work.signature).graph, 0U);
            nodes.insert(work.detail);
        }
        EXPECT_THAT(nodes, SizeIs(5));
    }
    const Event recorded = onlyEvent(trace, "Event record");
    EXPECT_NE(recorded.detail, 0U);
    EXPECT_EQ(onlyEvent(trace, "Stream waits for event").detail, recorded.detail);
}

TEST_F(OnGpu, ChildProcessesAreFollowedUnlessSwitchedOff)
{
    const Trace& trace = recordWhole({testFile("child")});
    EXPECT_EQ(countByName(trace, EventKind::Kernel), (Counts{{"inParent()", 3}, {"inChild()", 11}}));
    EXPECT_THAT(cudaProcessesOf(trace), SizeIs(2));
    EXPECT_THAT(summarize(trace).gpus, SizeIs(1));
    EXPECT_EQ(countByName(recordWhole({testFile("child")}, {"--no-children"}), EventKind::Kernel),
              (Counts{{"inParent()", 3}}));
}

TEST_F(OnGpu, KernelDurationsAgreeWithCudaEventsWithinTwoPercent)
{
    const std::vector<Event> kernels = eventsNamed(recordWhole({testFile("timing")}), "spin(long long)");
    const auto measured = numbersIn<double>(m_outcome.out);
    ASSERT_THAT(measured, SizeIs(6));
    ASSERT_THAT(kernels, SizeIs(6));
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        const double ratio = static_cast<double>(kernels[index].duration()) / measured[index];
        std::cout << "events " << measured[index] << " ns, trace " << kernels[index].duration() << " ns, ratio "
                  << ratio << '\n';
        EXPECT_NEAR(ratio, 1.0, 0.02);
    }
}

TEST_F(OnGpu, TheoreticalOccupancyIsWhatCudaComputes)
{
    const Trace& trace = recordWhole({testFile("occupancy")});
    std::vector<std::uint32_t> blocks;
    for (const Event& kernel : eventsOf(trace, EventKind::Kernel)) {
        blocks.push_back(
            theoreticalOccupancy(trace.catalog().findDevice(0, 0)->limits, trace.signature(kernel.signature))
                .value()
                .blocksPerSm);
    }
    EXPECT_THAT(blocks, SizeIs(54));
    EXPECT_EQ(blocks, numbersIn<std::uint32_t>(m_outcome.out));
}

TEST_F(OnGpu, NvtxKeepsNamesDomainsColoursAndPayloads)
{
    const Trace& trace = recordWhole({testFile("annotated")});
    const Event coloured = onlyEvent(trace, "coloured");
    EXPECT_EQ(trace.signature(coloured.signature).color, 0xFF112233);
    EXPECT_EQ(static_cast<std::int64_t>(coloured.detail), -42);
    EXPECT_EQ(trace.text(trace.trackOf(coloured).name), "solver");
    EXPECT_EQ(trace.signature(onlyEvent(trace, "moment").signature).kind, EventKind::Mark);
    EXPECT_TRUE(trace.signature(onlyEvent(trace, "never closed").signature).has(Flag::Unfinished));
    EXPECT_THAT(threadTitle(trace, 0, trace.trackOf(coloured).thread), EndsWith("(conductor)"));
    EXPECT_THAT(streamTitle(trace, trace.trackOf(onlyEvent(trace, "annotated()"))), EndsWith("(uploads)"));
}

TEST_F(OnGpu, SwitchesLeaveOnlyTheWork)
{
    const Trace& trace = recordWhole({testFile("annotated")}, {"--no-api", "--no-nvtx", "--no-allocations",
                                                               "--no-host-samples", "--no-sensors", "--gpu", "0"});
    std::set<EventKind> kinds;
    for (const Event& event : eventsOf(trace))
        kinds.insert(trace.signature(event.signature).kind);
    kinds.erase(EventKind::Overhead);
    EXPECT_THAT(kinds, ElementsAre(EventKind::Kernel));
}

TEST_F(OnGpu, WorkSurvivesAnExitWithoutSynchronisingAndAReset)
{
    for (const char* ending : {"unsynchronised", "reset"})
        EXPECT_EQ(summarize(recordWhole({testFile("endings"), ending})).kernels, 20U) << ending;
}

TEST_F(OnGpu, AFullQueueLosesNothing)
{
    EXPECT_EQ(summarize(recordWhole({testFile("endings"), "flood"})).kernels, 20'020U);
    EXPECT_THAT(eventsNamed(*m_trace, "Command buffer full"), Not(IsEmpty()));
}

TEST_F(OnGpu, AskingForUnifiedMemoryDoesNotDisturbAProgramThatHasNone)
{
    EXPECT_EQ(countByName(record({testFile("threads")}, {"--unified-memory"}), EventKind::Kernel),
              kernelsOfThreadsProgram());
    std::cout << m_outcome.err;
}

TEST_F(OnGpu, AKilledProgramKeepsItsFinishedWork)
{
    const Summary summary = summarize(record({testFile("endings"), "kill"}, {}, 137));
    EXPECT_EQ(summary.kernels, 20U);
    EXPECT_FALSE(summary.complete);
}

TEST_F(OnGpu, ATimeLimitClosesTheRecordingBeforeItEndsTheProgram)
{
    const Trace& trace = record({testFile("endings"), "long"}, {"--time-limit", "4"}, 143);
    const Summary summary = summarize(trace);
    EXPECT_TRUE(summary.complete);
    EXPECT_EQ(summary.lost, 0U);
    EXPECT_GT(summary.kernels, 20U);
    EXPECT_NEAR(static_cast<double>(summary.kernels),
                static_cast<double>(eventsNamed(trace, "cudaLaunchKernel").size()), 20);
}

TEST_F(OnGpu, WithoutAVisibleGpuTheProgramRunsAndTheCauseIsNamed)
{
    record({testFile("threads")}, {"-e", "CUDA_VISIBLE_DEVICES=-1"}, 1);
    EXPECT_THAT(m_outcome.err, HasSubstr("no GPU is visible with CUDA_VISIBLE_DEVICES=-1"));
}

TEST_F(OnGpu, WithoutCuptiTheProgramRunsAndTheCauseIsNamed)
{
    m_checksCupti = false;
    record({testFile("threads")}, {"-e", "WARPLINE_CUPTI=" + m_folder / "missing.so"});
    EXPECT_EQ(m_outcome.out, "1536000\n");
    EXPECT_THAT(m_outcome.err, HasSubstr("CUPTI cannot be loaded"));
}

TEST_F(OnGpu, DoctorFindsEverything)
{
    const Outcome doctor = runWarpline({"doctor"});
    EXPECT_EQ(doctor.status, 0) << doctor.out;
    EXPECT_THAT(doctor.out, ContainsRegex(hasCounters() ? "CUPTI +ok +version" : "CUPTI +note +version"));
    EXPECT_THAT(doctor.out, HasSubstr(findCupti().value().path));
}

TEST_F(OnGpu, TheDemoHasItsKernels)
{
    EXPECT_EQ(countByName(recordWhole({pathOf(Part::DemoProgram)}), EventKind::Kernel),
              (Counts{{"saxpy(float, float const*, float*, unsigned long)", 144},
                      {"logisticMap(float*, unsigned long, int)", 32},
                      {"nudge(float*)", 1200}}));
}

TEST_F(OnGpu, PyTorchKernelsAreThoseThatTorchProfilerCounts)
{
    if (!hasPyTorch())
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    const Outcome profiled = Child({"python3", testFile("train.py"), m_folder / "counts"}).wait();
    ASSERT_EQ(profiled.status, 0) << profiled.err;
    Counts expected;
    std::istringstream lines(readFile(m_folder / "counts"));
    std::uint64_t count = 0;
    for (std::string name; lines >> count >> std::ws && std::getline(lines, name);)
        expected[name] = count;
    ASSERT_GT(expected.size(), 10U);

    expectPyTorchsCupti();
    const Trace& trace = recordWhole({"python3", testFile("train.py")});
    EXPECT_EQ(countByName(trace, EventKind::Kernel), expected);
    std::cout << expected.size() << " names, " << summarize(trace).kernels << " kernels\n";
}

TEST_F(OnGpu, NvprofsFlagsFollowTheProgramsStartAndStop)
{
    for (const auto& [fromStart, kernels] : {std::pair("on", 1011U), std::pair("off", 1010U)}) {
        const Outcome outcome = runWarpline({"nvprof", "-f", "-o", m_folder / "gated", "-s", "--csv",
                                             "--profile-from-start", fromStart, testFile("gated")});
        EXPECT_THAT(outcome, FieldsAre(0, "", AllOf(HasSubstr("\"counted()\""), Not(HasSubstr("Warning")))));
        const TracePointer trace = openTrace(m_folder / "gated");
        expectRecordedWith(trace->catalog(), chosenCupti());
        EXPECT_EQ(summarize(*trace).kernels, kernels);
        EXPECT_EQ(countByName(*trace, EventKind::RuntimeCall)["cudaLaunchKernel"], kernels);
        EXPECT_FALSE(trace->signature(onlyEvent(*trace, "across the stop").signature).has(Flag::Unfinished));
    }
}

} // namespace
} // namespace warpline::test
