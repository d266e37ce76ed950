#include "core/derive/QueueDepth.h"
#include "core/import/OpenTrace.h"
#include "core/model/CallStack.h"
#include "core/present/gaps/Culprits.h"
#include "core/present/gaps/GapDetails.h"
#include "core/present/gaps/GapTables.h"
#include "core/present/host/HostWords.h"
#include "core/present/tables/LaunchTables.h"
#include "core/store/EventCursor.h"
#include "tests/core/RandomTraces.h"
#include "tests/support/Planted.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Script.h"

#include <gmock/gmock.h>

#include <numeric>

namespace warpline::test {
namespace {

using namespace testing;

std::vector<Table::Row> rowsIn(const Table& table)
{
    std::vector<Table::Row> rows;
    table.visitRows([&](const Table::Row& row) {
        rows.push_back(row);
        return true;
    });
    return rows;
}

class Gaps : public Test {
protected:
    /// The cause, culprit and call site of the gap that the work called "next" ends.
    std::string verdict()
    {
        m_trace = m_script.finish();
        for (const Event& gap : longestGaps(*m_trace, 0, 100)) {
            const Signature& signature = m_trace->signature(gap.signature);
            if (m_trace->text(signature.symbol) != m_next)
                continue;
            m_gap = gap;
            EXPECT_EQ(explainBar(*m_trace, gap).story.cause, causeOf(signature));
            return std::string(wordsOf(causeOf(signature)).key) + "|" + culpritOf(*m_trace, gap) + "|" +
                   culpritSiteOf(*m_trace, signature);
        }
        return "no gap";
    }

    std::string sentence() const { return sentenceOn(*m_trace, explainBar(*m_trace, m_gap)); }

    /// The GPU runs dry at 100 µs, and "next" is launched at `at`.
    void idleUntil(Time at)
    {
        m_script.launch("first", 0, 10, 100);
        m_script.launch("next", at, at + 6, at + 50);
    }

    void overhead(std::string_view name, Time start, Time end, std::uint64_t thread)
    {
        m_script.add({.kind = TrackKind::Overhead}, {.kind = EventKind::Overhead}, name, Script::micros(start, end),
                     {.detail = thread});
    }

    Script m_script;
    std::string m_next = "next";
    TracePointer m_trace;
    Event m_gap;
};

TEST_F(Gaps, ABlockingCopyIsBlamedForTheHostCodeThatItExposes)
{
    m_script.blockingCopy(0, 2500);
    EXPECT_EQ(verdict(), "sync-copy|cudaMemcpy (4 B DtoH)|solver.cu:88");
    EXPECT_EQ(sentence(), "Idle for 2.514 ms: a blocking 4-byte copy at solver.cu:88 emptied the queue, then the CPU "
                          "spent 2.500 ms outside CUDA.");
    EXPECT_THAT(explainBar(*m_trace, m_gap).story.split, ElementsAre(2500'000, 4000, 8000, 0, 0, 0, 0, 2000));
}

TEST_F(Gaps, BeyondTwiceTheTimeBlockedItIsHostCodeAndTheCopyCanSaveOnlyThatTime)
{
    m_script.blockingCopy(0, 9000);
    EXPECT_EQ(verdict(), "host-code||");
    EXPECT_EQ(m_gap.amount, 4000U * microsecond);
}

TEST_F(Gaps, ACopyMayEndItsOwnGap)
{
    m_script.launch("first", 0, 10, 1000);
    m_script.host("cudaMemcpy", 10, 1030);
    m_script.transfer(CopyDirection::HostToDevice, MemoryKind::Pageable, 4, 1020, 1022);
    m_next = "Memcpy HtoD";
    EXPECT_EQ(verdict(), "sync-copy|cudaMemcpy (4 B HtoD)|");
}

TEST_F(Gaps, AnAsynchronousCopyBlocksIfItIsPageableOrItsStreamIsSynchronisedAtOnce)
{
    const auto verdictWith = [](MemoryKind memory, Time returns, std::uint32_t waitsFor) {
        Script script;
        script.launch("first", 0, 10, 1000);
        script.host("cudaMemcpyAsync", 10, returns);
        script.transfer(CopyDirection::DeviceToHost, memory, 4, 1000, 1002);
        script.host("cudaGetDevice", returns + 1, returns + 2);
        if (waitsFor != 0)
            script.synchronization(script.host("cudaStreamSynchronize", returns + 5, 1020, "train.py"),
                                   EventKind::Synchronization, SyncKind::Stream, waitsFor);
        script.launch("next", 1500, 1506, 1600);
        const TracePointer trace = script.finish();
        const Signature& gap = trace->signature(longestGaps(*trace, 0, 1).at(0).signature);
        return std::string(wordsOf(causeOf(gap)).key) + " " + culpritSiteOf(*trace, gap);
    };
    EXPECT_EQ(verdictWith(MemoryKind::Pinned, 20, 7), "sync-copy train.py:88");
    EXPECT_EQ(verdictWith(MemoryKind::Pinned, 20, 13), "synchronize train.py:88");
    EXPECT_EQ(verdictWith(MemoryKind::Pageable, 1005, 0), "sync-copy ");
    EXPECT_EQ(verdictWith(MemoryKind::Pinned, 1005, 0), "host-code ");
}

TEST_F(Gaps, AllocationComesBeforeBlockingAndNamesTheOuterCall)
{
    idleUntil(1000);
    m_script.host("cudaDeviceSynchronize", 20, 105);
    m_script.host("cudaMalloc", 110, 900, "pool.cu");
    m_script.add({.kind = TrackKind::DriverApi, .thread = Sketch::pid}, {.kind = EventKind::DriverCall}, "cuMemAlloc",
                 Script::micros(115, 890));
    EXPECT_EQ(verdict(), "allocation|cudaMalloc|pool.cu:88");
}

TEST_F(Gaps, OverheadCountsOnlyOnTheLaunchingThread)
{
    idleUntil(1000);
    overhead("Module loading", 150, 950, Sketch::pid + 1);
    overhead("Profiler buffer flush", 200, 900, Sketch::pid);
    EXPECT_EQ(verdict(), "profiler|Profiler buffer flush|");
}

TEST_F(Gaps, LoadingWithinACallIsModuleLoadAndStartUp)
{
    idleUntil(1000);
    m_script.host("cudaFuncGetAttributes", 150, 950);
    overhead("Lazy Function Loading", 200, 900, 0);
    EXPECT_EQ(verdict(), "module-load|Lazy Function Loading|");
    EXPECT_TRUE(m_trace->signature(m_gap.signature).has(Flag::StartUp));
}

TEST_F(Gaps, OneLongCallIsTheDriver)
{
    idleUntil(1000);
    m_script.host("cudaStreamCreate", 200, 900);
    EXPECT_EQ(verdict(), "driver|cudaStreamCreate|");
}

TEST_F(Gaps, JustUnder250MicrosecondsIsLaunchBound)
{
    idleUntil(343);
    EXPECT_EQ(verdict(), "launch-bound||");
}

TEST_F(Gaps, HostCodeIsNamedByTheInnermostRangeOverHalfOfIt)
{
    idleUntil(344);
    m_script.range("step", Script::micros(0, 400));
    m_script.range("load", Script::micros(200, 330));
    m_script.range("decode", Script::micros(210, 300));
    EXPECT_EQ(verdict(), "host-code|load|");
}

TEST_F(Gaps, QueuedWorkIsTurnaroundUnderTenMicroseconds)
{
    m_script.launch("first", 0, 10, 100);
    m_script.launch("next", 10, 109, 200);
    EXPECT_EQ(verdict(), "turnaround||");
}

TEST_F(Gaps, WhatTheTraceDoesNotExplainIsSaidToBeSo)
{
    m_script.launch("first", 0, 10, 100);
    m_script.host("cudaLaunchHostFunc", 5, 8, {}, 13);
    m_script.launch("next", 10, 110, 200);
    EXPECT_EQ(verdict(), "unknown||");
    EXPECT_THAT(sentence(), HasSubstr("another process or a graphics context"));
}

TEST_F(Gaps, WorkWithoutACallIsUnknown)
{
    m_script.launch("first", 0, 10, 100);
    m_script.kernel("next", Script::micros(101, 200));
    EXPECT_EQ(verdict(), "unknown||");
    EXPECT_THAT(sentence(), HasSubstr("no launch call"));
}

TEST_F(Gaps, AHostCallbackInItsStreamIsADependency)
{
    m_script.launch("first", 0, 10, 100);
    m_script.host("cudaLaunchHostFunc", 5, 8, "io.cu", Sketch::defaultStream);
    m_script.launch("next", 10, 2000, 2100);
    EXPECT_EQ(verdict(), "dependency|cudaLaunchHostFunc|io.cu:88");
}

TEST_F(Gaps, AWaitForAnotherGpuNamesTheWorkThere)
{
    m_script.launch("first", 0, 10, 100);
    const Event call = m_script.host("cudaLaunchKernel", 5, 9);
    m_script.kernel("producer", Script::micros(15, 1995), call.correlation,
                    {.kind = TrackKind::Stream, .device = 1, .context = 2, .stream = 20});
    m_script.synchronization(m_script.host("cudaEventRecord", 10, 12), EventKind::EventRecord, {}, 20, 5);
    m_script.synchronization(m_script.host("cudaStreamWaitEvent", 13, 15), EventKind::Synchronization,
                             SyncKind::StreamWaitsForEvent, Sketch::defaultStream, 5);
    m_script.launch("next", 20, 2000, 2100);
    EXPECT_EQ(verdict(), "dependency|producer|");
    EXPECT_THAT(sentence(), HasSubstr("producer in Stream 20 of GPU 1"));
}

TEST_F(Gaps, AWaitForAnEventThatWasLongOverExplainsNothing)
{
    m_script.launch("producer", 0, 10, 20, 13);
    m_script.launch("first", 5, 15, 100);
    m_script.synchronization(m_script.host("cudaEventRecord", 10, 12), EventKind::EventRecord, {}, 13, 5);
    m_script.synchronization(m_script.host("cudaStreamWaitEvent", 13, 15), EventKind::Synchronization,
                             SyncKind::StreamWaitsForEvent, Sketch::defaultStream, 5);
    m_script.launch("next", 20, 2000, 2100);
    EXPECT_EQ(verdict(), "unknown||");
}

TEST_F(Gaps, ThoseThatRecurAreGroupedWithTheirPeriodEvenAtDifferentPlaces)
{
    for (Time step = 0; step < 6; ++step) {
        m_script.blockingCopy(step * 10'000, 2500);
        m_script.launch("late " + std::to_string(step), (step * 10'000) + 7000, (step * 10'000) + 7006,
                        (step * 10'000) + 10'009);
    }
    const TracePointer trace = m_script.finish();
    std::vector<Table::Row> rows = rowsIn(gapsByPlace(*trace, 300 * microsecond).table);
    for (Table::Row& row : rows)
        row.resize(row.size() - blameColumns(false).size());
    const Cell period = 10 * millisecond;
    EXPECT_THAT(rows, ElementsAre(ElementsAre(_, Cell("sync-copy"), _, Cell("solver.cu:88"), Cell(6UL),
                                              Cell(6 * 2514'000L), _, _, period, _, Cell("next")),
                                  ElementsAre(_, Cell("host-code"), _, _, Cell(6UL), _, _, _, period, _, Cell())));
}

TEST_F(Gaps, LaunchesAreSummedForEachKernel)
{
    m_script.launch("tiny", 0, 10, 12);
    m_script.launch("tiny", 20, 26, 36);
    m_script.kernel("alone", Script::micros(50, 51));
    const TracePointer trace = m_script.finish();
    EXPECT_THAT(rowsIn(launchesByKernel(*trace)),
                ElementsAre(ElementsAre(Cell("tiny"), Cell(2UL), Cell(1UL), Cell(6000.0), Cell(4000.0), Cell(8000.0),
                                        Cell(14'000L))));
    EXPECT_NEAR(quantileOf(launchMeasures(*trace)[0].histogram, 0.5), 4000, 4000 * 0.09);
}

/// Threads that launch into streams, block, allocate and dawdle, cut into tiny blocks and segments.
TracePointer randomProgram()
{
    constexpr std::array calls{"cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchKernel",
                               "cudaMemcpy",       "cudaMemcpyAsync",  "cudaStreamSynchronize",
                               "cudaMalloc",       "cudaGetDevice",    "cudaLaunchHostFunc"};
    Sketch sketch({.eventsPerBlock = 3, .eventsPerSegment = 17, .tileThreshold = 8});
    std::array<Time, 2> threads{};
    std::array<Time, 3> streams{};
    for (std::uint64_t correlation = 1, count = static_cast<std::uint64_t>(randomBetween(0, 150)); correlation <= count;
         ++correlation) {
        const auto pause = [] { return randomBetween(0, Time{1} << randomBetween(0, 20)); };
        const auto thread = static_cast<std::size_t>(randomBetween(0, 1));
        const auto stream = static_cast<std::uint32_t>(randomBetween(0, 2));
        const auto which = static_cast<std::size_t>(randomBetween(0, calls.size() - 1));
        const Time start = threads.at(thread) + pause();
        threads.at(thread) = start + pause();
        sketch.add({.kind = TrackKind::RuntimeApi, .thread = thread + 1}, {.kind = EventKind::RuntimeCall},
                   calls.at(which), {start, threads.at(thread)}, {.correlation = correlation});
        if (which > 4)
            continue;
        const Time begins = std::max(streams.at(stream), start) + pause();
        streams.at(stream) = begins + pause();
        sketch.add(Sketch::stream(stream + 1), {.kind = which < 3 ? EventKind::Kernel : EventKind::Copy}, "work",
                   {begins, streams.at(stream)}, {.correlation = randomBetween(0, 9) == 0 ? 0 : correlation});
    }
    return sketch.finish();
}

std::vector<Event> workIn(const Trace& trace)
{
    std::vector<Event> work = eventsOf(trace);
    std::erase_if(work, [&](const Event& event) { return !isWork(trace.signature(event.signature).kind); });
    return work;
}

TEST(RandomGaps, AreWhatLiesBetweenTheWorkAndAreExplainedAlikeInBulkAndOneByOne)
{
    checkProperty([] {
        const TracePointer trace = randomProgram();
        std::vector<TimeRange> expected;
        std::optional<Time> end;
        for (const Event& work : workIn(*trace)) {
            if (end && work.start > *end)
                expected.push_back({*end, work.start});
            end = std::max(end.value_or(0), work.end);
        }
        std::vector<TimeRange> found;
        forEachGap(*trace, 0, [&](const Event& gap) {
            found.push_back(gap.range());
            const GapStory story = explainBar(*trace, gap).story;
            RC_ASSERT(story.cause == causeOf(trace->signature(gap.signature)));
            RC_ASSERT(std::accumulate(story.split.begin(), story.split.end(), Time{0}) == gap.duration());
        });
        RC_ASSERT(found == expected);
    });
}

TEST(RandomGaps, TheQueueIsAsDeepAsTheWorkThatIsLaunchedAndNotFinished)
{
    checkProperty([] {
        const TracePointer trace = randomProgram();
        std::vector<TimeRange> queued;
        for (const Event& work : workIn(*trace))
            queued.push_back({launchOf(*trace, work).call.value_or(work).start, work.end});
        const std::optional<TrackId> view = trace->find({.kind = TrackKind::QueueDepth});
        for (const TimeRange each : view ? queued : std::vector<TimeRange>()) {
            for (const Time time : {each.start, each.end}) {
                std::uint64_t depth = 0;
                for (EventCursor bars(*trace, std::array{*view}, {time, time}); const Event* bar = bars.next();)
                    depth += time < bar->end ? bar->amount : 0;
                RC_ASSERT(std::cmp_equal(depth, std::ranges::count_if(queued, [&](TimeRange other) {
                                             return other.start <= time && time < other.end;
                                         })));
            }
        }
    });
}

TEST(QueueDepths, OfVeryManyLaunchesKeepTheHighestOfSeveralChanges)
{
    std::vector<std::tuple<Time, Time, std::uint64_t>> bars;
    QueueDepth depth({}, 2 * QueueDepth::mostExactPieces,
                     [&](const Event& bar) { bars.emplace_back(bar.start, bar.end, bar.amount); });
    for (const auto& [launched, finished] : {TimeRange{0, 30}, {10, 40}, {20, 50}, {second, second + 5}})
        depth.add(launched, finished);
    depth.finish();
    EXPECT_THAT(bars, ElementsAre(FieldsAre(0, 40, 3), FieldsAre(40, 50, 1), FieldsAre(second, second + 5, 1)));
}

TEST(CallSites, AreTheFirstFrameOutsideCudaAndOutsideAPythonFramework)
{
    const auto siteOf = [](const std::vector<StackFrame>& frames) {
        std::string stack;
        for (const StackFrame& frame : frames)
            appendFrame(stack, frame);
        return callSiteOf(framesOf(stack));
    };
    EXPECT_EQ(siteOf({{.library = "/lib/libcuda.so.1"},
                      {"libcudart_static_1f", "", 0, "/app"},
                      {"cudaMalloc<int>", "/cuda/include/cuda_runtime.h", 5, "/app"},
                      {"f", "/src/a\tb.cu", 88, "/app"}}),
              "a b.cu:88");
    EXPECT_EQ(siteOf({{"__device_stub__Z3addPf(float*)"}, {"add(float*)", "k.cu", 3}, {"main", "k.cu", 9}}), "k.cu:9");
    EXPECT_EQ(siteOf({{"ns::solve(int)", "", 0, "/lib/libsolver.so"}}), "solve (libsolver.so)");
    EXPECT_EQ(siteOf({{.library = "/app", .address = 0x1a2b}}), "app+0x1a2b");
    EXPECT_EQ(siteOf({{"__repr__", "/env/site-packages/torch/_tensor.py", 7, "Python"},
                      {"step", "/me/train.py", 41, "Python"}}),
              "train.py:41");
    EXPECT_EQ(siteOf({}), "");
}

TEST(RecordedGaps, EachPlantedOneGetsItsCauseCulpritAndLine)
{
    const std::string folder = WARPLINE_FIXTURES "/recordings/";
    expectPlantedGaps(*openTrace(folder + "gaps.wlt"), readFile(folder + "gaps.txt"));
    expectGapsOfItem(*openTrace(folder + "item.wlt"), readFile(folder + "item.txt"));
}

TEST_F(Gaps, AWaitForAnUnknownEventIsNoDependencyWithoutOtherWork)
{
    m_script.launch("first", 0, 5, 100);
    m_script.synchronization(m_script.host("cudaStreamWaitEvent", 10, 12), EventKind::Synchronization,
                             SyncKind::StreamWaitsForEvent, 7);
    m_script.launch("next", 20, 50'000, 50'100);
    EXPECT_EQ(verdict(), "unknown||");
}

TEST_F(Gaps, OverheadOfNoKnownThreadCountsWhereACallFollowsAtOnce)
{
    m_script.launch("first", 0, 5, 100);
    m_script.add({.kind = TrackKind::Overhead}, {.kind = EventKind::Overhead}, "Activity Buffer Request",
                 Script::micros(200, 3000));
    m_script.launch("next", 3010, 3020, 3100);
    EXPECT_EQ(verdict(), "profiler|Activity Buffer Request|");
}

} // namespace
} // namespace warpline::test
