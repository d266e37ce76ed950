// Opening, matching, aligning and showing generated jobs. The casebook has real ones.

#include "core/analysis/steps/StepRange.h"
#include "core/present/Rows.h"
#include "core/present/ShortNames.h"
#include "core/present/bandwidth/Series.h"
#include "core/present/ranks/CollectiveDetails.h"
#include "core/present/ranks/RankWords.h"
#include "tests/core/GeneratedJob.h"

#include <fmt/format.h>

namespace warpline::test {
namespace {

using namespace testing;

TEST_F(Ranks, AStepIsSplitIntoComputeWaitAndTransfer)
{
    makeLate(2, {.hostCode = 3000});
    const nlohmann::json ranks = report(open(), "ranks");
    ASSERT_EQ(ranks.size(), 4);
    for (const nlohmann::json& rank : ranks) {
        const double wait = rank["rank"] == 2 ? 0 : 3000;
        EXPECT_NEAR(micros(rank["compute_ns"]), 12 * 2000, 1);
        EXPECT_NEAR(micros(rank["wait_ns"]), 12 * wait, 30);
        EXPECT_NEAR(micros(rank["exposed_ns"]), 12 * (wait + 399), 1);
        EXPECT_NEAR(micros(rank["step_late_ns"]), 3000 - wait, 3);
        EXPECT_EQ(rank["overlapped_ns"], 0);
    }
    const nlohmann::json all = report(open(), "collectives");
    ASSERT_EQ(all.size(), 1);
    EXPECT_EQ(all[0]["name"], "AllReduce");
    EXPECT_EQ(all[0]["bytes"], JobScript::bytes);
    EXPECT_EQ(all[0]["calls"], 12);
    EXPECT_EQ(all[0]["latest_rank"], 2);
    EXPECT_NEAR(micros(all[0]["transfer_ns"]), 12 * 399, 30);
    EXPECT_NEAR(all[0]["bus_bytes_per_s"].get<double>(), 1.5 * JobScript::bytes / 399e-6, 0.2e9);
    EXPECT_EQ(report(open(), "collectives", "call").size(), 12);
}

TEST_F(Ranks, SummariesGiveTheSameFiguresAsAllEventsAndAsOneFile)
{
    makeLate(1, {.kernelTime = 700});
    const TracePointer merged = open();
    const TracePointer summaries = open({.alignsClocks = true}, EventsNeeded::OfNoRank);
    EXPECT_LT(summaries->eventCount(), merged->eventCount() / 3);
    EXPECT_EQ(report(summaries, "ranks", "step"), report(merged, "ranks", "step"));
    EXPECT_EQ(report(open({.rank = 3}), "ranks")[0], report(merged, "ranks")[3]);
}

TEST_F(Ranks, CommunicationBesideAKernelIsNotExposed)
{
    Script script;
    script.launch("gemm", 0, 100, 400);
    script.launch("ncclDevKernel_AllGather_RING_LL", 10, 300, 900, 8);
    script.launch("ncclDevKernel_AllReduce_RING_LL", 20, 800, 1000, 9);
    script.launch("gemm", 30, 500, 600);
    const nlohmann::json rank = report(script.finish(), "ranks").at(0);
    EXPECT_EQ(rank["communication_ns"], 700'000);
    EXPECT_EQ(rank["exposed_ns"], 500'000);
    EXPECT_EQ(rank["compute_ns"], 400'000);
    EXPECT_TRUE(rank["wait_ns"].is_null());
}

TEST_F(Ranks, ClocksAreRecoveredWithTheirDriftAndStoredTimesStay)
{
    m_job.steps = 400;
    m_job.ranksOnHost = 2;
    m_job.ranks = 6;
    m_job.ahead = [](std::uint32_t host, Time time) {
        return (std::array<Time, 3>{0, 37'250'000, -4'100'000}[host]) + (host * time / 10);
    };
    makeLate(5, {.hostCode = 900});
    const Time middle = (JobScript::start + m_job.ends().back()) / 2;
    for (const nlohmann::json& rank : report(open(), "ranks")) {
        const std::uint32_t host = rank["rank"].get<std::uint32_t>() / 2;
        EXPECT_NEAR(rank["clock_offset_ns"].get<double>(), static_cast<double>(m_job.ahead(host, middle)), 3000);
        EXPECT_NEAR(rank["clock_drift_ppm"].get<double>(), 100.0 * host, 3);
        EXPECT_NEAR(micros(rank["step_late_ns"]), rank["rank"] == 5 ? 900 : 0, 5);
    }
    const auto lastEndOf = [&](bool aligns) { return open({.rank = 2, .alignsClocks = aligns})->range().end; };
    const Time end = m_job.ends().back();
    EXPECT_EQ(lastEndOf(false), (end * microsecond) + m_job.ahead(1, end));
    EXPECT_NEAR(static_cast<double>(lastEndOf(true)), static_cast<double>(end * microsecond), 5000);
}

TEST_F(Ranks, ARecordingThatBeginsLaterIsMatchedByItsRhythm)
{
    m_job.isDescribed = false;
    m_job.steps = 40;
    m_job.doing = [](std::uint32_t rank, std::uint32_t step) {
        return Doing{.hostCode = rank == 1 ? 500 + (step * step * 37 % 900) : 0};
    };
    m_job.save(m_folder.path());
    // Rank 3 lacks the first two steps.
    std::filesystem::remove(m_folder / "rank3.wlt");
    Script script;
    script.catalog().processes[0] = {.host = "node3", .pid = Script::pid, .complete = true, .rank = "3"};
    const std::vector<Time> ends = m_job.ends();
    for (std::size_t step = 2; step < ends.size(); ++step) {
        script.launch("layer", ends[step - 1], ends[step - 1] + 10, ends[step - 1] + 2010);
        script.launch("ncclKernel_AllReduce", ends[step - 1] + 5, ends[step - 1] + 2010, ends[step]);
    }
    script.save(m_folder / "rank3.wlt");
    EXPECT_NEAR(micros(report(open(), "ranks")[3]["clock_offset_ns"]), 0, 3);
    EXPECT_EQ(report(open(), "collectives")[0]["latest_calls"], 40);
}

TEST_F(Ranks, BusBandwidthIsASeriesBesideTheLink)
{
    m_job.ranksOnHost = 4;
    makeLate(2, {.hostCode = 3000});
    const std::vector<SizeSeries> all = sizeSeriesOf(*open());
    ASSERT_EQ(all.size(), 1);
    EXPECT_EQ(all[0].title(), "AllReduce, 4 ranks");
    EXPECT_EQ(all[0].bottleneck(), "NVLink");
    EXPECT_NEAR(all[0].points.at(0).rate() * all[0].busFactor, 1.5 * JobScript::bytes / 399e-6, 0.2e9);
}

TEST_F(Ranks, ALinkWithinAHostIsNoCeilingBetweenHosts)
{
    EXPECT_EQ(sizeSeriesOf(*open()).at(0).ceiling, 0);
}

TEST_F(Ranks, ACollectiveIsJoinedAcrossRanksOnAnyClock)
{
    m_job.ahead = [](std::uint32_t host, Time time) { return host * (700'000 + (time / 20)); };
    makeLate(2, {.hostCode = 3000});
    for (const bool aligns : {false, true}) {
        const TracePointer trace = open({.alignsClocks = aligns});
        for (const Event& kernel : eventsNamed(*trace, "ncclDevKernel_AllReduce_Sum_f32_RING_LL")) {
            const JoinedCollective joined = joinedCollectiveOf(*trace, kernel).value_or(JoinedCollective());
            ASSERT_EQ(joined.bars.size(), 4);
            EXPECT_EQ(joined.own, kernel);
            EXPECT_EQ(std::abs(joined.bars[0].end - joined.bars[3].end) < 10 * microsecond, aligns);
        }
    }
}

TEST_F(Ranks, EachFoldsToOneRowAndTheLatestCanComeFirst)
{
    makeLate(2, {.hostCode = 3000});
    const TracePointer trace = open();
    const auto headingsBy = [&](RankOrder order) {
        std::vector<std::string> titles;
        for (const Row& row : timelineRows(*trace, ShortNames(*trace), order)) {
            if (row.indent == 0 && row.startsFolded && !row.outline.empty())
                titles.push_back(row.title.substr(0, 6) + row.note);
        }
        return titles;
    };
    EXPECT_THAT(headingsBy(RankOrder::ByNumber), ElementsAre("Rank 0", "Rank 1", StartsWith("Rank 25"), "Rank 3"));
    EXPECT_THAT(headingsBy(RankOrder::LatestFirst), ElementsAre(EndsWith("% late"), _, _, _));
}

TEST_F(Ranks, AFolderMayHoldLogsAndWhatIsMissingIsNamed)
{
    m_job.save(m_folder.path());
    writeFile(m_folder / "slurm-1.out", "epoch 1\n");
    std::filesystem::remove(m_folder / "rank1.wlt");
    EXPECT_THAT(notesOnRanks(*open()), Contains(StartsWith("Only 3 of 4 ranks are here")));
    EXPECT_EQ(errorFrom([&] { open({.rank = 1}); }), "there is no rank 1; the 3 ranks go from 0 to 3");
    const TempFolder empty;
    EXPECT_THAT(errorFrom([&] { openTrace(empty.path()); }), HasSubstr("no journals or traces in it"));
}

TEST_F(Ranks, StepsLimitTheFigures)
{
    m_job.doing = [](std::uint32_t rank, std::uint32_t step) { return Doing{.hostCode = rank == step / 6 ? 600 : 0}; };
    const nlohmann::json ranks = report(open({.steps = "7:9"}), "ranks");
    EXPECT_NEAR(micros(ranks[0]["late_ns"]), 0, 10);
    EXPECT_NEAR(micros(ranks[1]["late_ns"]), 3 * 600, 10);
}

TEST_F(Ranks, StepsOfARankWhoseClockIsOffAreItsOwn)
{
    m_job.ahead = [](std::uint32_t host, Time /*time*/) { return Time{host} * 150 * millisecond; };
    EXPECT_EQ(report(open({.steps = "3:5", .rank = 1}), "collectives").at(0)["calls"], 3);
    const auto firstStart = [&](bool aligns) {
        return micros(report(open({.rank = 1, .alignsClocks = aligns}), "collectives", "call")[0]["start_ns"]);
    };
    EXPECT_NEAR(firstStart(false) - firstStart(true), 150'000, 3);
}

TEST_F(Ranks, AStretchHasOnlyItsPartOfACollective)
{
    makeLate(2, {.hostCode = 3000});
    const nlohmann::json waiting = report(open({.from = 51 * millisecond, .to = 53 * millisecond}), "ranks")[0];
    EXPECT_EQ(micros(waiting["compute_ns"]), 1010);
    EXPECT_EQ(micros(waiting["communication_ns"]), 990);
    EXPECT_EQ(micros(waiting["wait_ns"]), 990);
}

TEST_F(Ranks, StepsThatARankDidNotRecordAreNeitherIdleNorLate)
{
    m_job.steps = 20;
    makeLate(2, {.hostCode = 3000});
    m_job.save(m_folder.path());
    std::filesystem::remove(m_folder / "rank1.wlt");
    const std::vector<Time> ends = m_job.ends();
    m_job.saveRank(m_folder.path(), 1, std::span(ends).first(12));
    const nlohmann::json rank = report(open(), "ranks")[1];
    EXPECT_NEAR(micros(rank["step_compute_ns"]), 2000, 1);
    EXPECT_NEAR(micros(rank["late_ns"]), 0, 30);
}

TEST_F(Ranks, OfSeveralTracesOfARankTheLastCounts)
{
    const std::string earlier = m_job.save(m_folder / "earlier");
    m_job.ahead = [](std::uint32_t /*host*/, Time /*time*/) { return second; };
    makeLate(2, {.hostCode = 3000});
    const TracePointer trace = openTraces({m_job.save(m_folder / "later"), earlier});
    const nlohmann::json ranks = report(trace, "ranks", "lateness");
    ASSERT_EQ(ranks.size(), 4);
    EXPECT_EQ(ranks[0]["rank"], 2);
    EXPECT_THAT(notesOnRanks(*trace), Contains(StartsWith("4 processes are left out")));
}

TEST_F(Ranks, OneRanksMarksServeTheJob)
{
    m_job.finish = [](std::uint32_t rank, Script& script, Time end) {
        if (rank == 0)
            script.range("epoch", Script::micros(JobScript::start, end));
    };
    EXPECT_EQ(report(open({.choice = {"epoch"}}, EventsNeeded::OfNoRank), "ranks", "step").size(), 4);
    EXPECT_THAT(errorFrom([&] { open({.choice = {"other"}}, EventsNeeded::OfNoRank); }), HasSubstr("'other'"));
}

TEST_F(Ranks, EndsThatABusyHostDelaysInTurnAreNotTakenForALaterStart)
{
    makeLate(2, {.hostCode = 3000});
    m_job.ahead = [ends = m_job.ends()](std::uint32_t host, Time time) {
        const auto end = std::ranges::lower_bound(ends, time);
        return end != ends.end() && *end - time < 5 && (end - ends.begin() + host) % 3 == 0 ? 300 * microsecond : 0;
    };
    const TracePointer trace = open();
    const Job& job = jobOf(*trace);
    EXPECT_THAT(job.collectives, AllOf(SizeIs(m_job.steps), Each(Field(&Collective::memberCount, m_job.ranks))));
}

TEST_F(Ranks, AHangOnBusyHostsKeepsItsNumber)
{
    makeLate(2, {.hostCode = 3000});
    m_job.ahead = [ends = m_job.ends()](std::uint32_t host, Time time) {
        const auto end = std::ranges::lower_bound(ends, time);
        return end != ends.end() && *end - time < 5 && (end - ends.begin() + host) % 3 == 0 ? 300 * microsecond : 0;
    };
    m_job.finish = [&](std::uint32_t rank, Script& script, Time end) {
        script.catalog().processes[0].complete = false;
        if (rank != 1)
            m_job.addAllReduce(script, rank, Script::micros(end + 500, end + 5'000'000), 0, false);
    };
    EXPECT_EQ(firstFinding().title, "The job hangs: rank 1 (on node1) never came to AllReduce number 13 of group all");
}

TEST_F(Ranks, OnOneHostARankThatIsSlowToLeaveEachCollectiveDidNotStartLater)
{
    const auto arrival = [](Time step) { return 50'000 + (step * 3000) + (step * step * 370 % 900); };
    for (const std::string rank : {"0", "1"}) {
        Script script;
        script.catalog().processes[0] = {.host = "node", .pid = Script::pid, .complete = true, .rank = rank};
        script.catalog().devices[0].uuid = "GPU-" + rank;
        for (Time step = 0; step < 10; ++step) {
            const Time start = arrival(step);
            script.launch("ncclKernel_AllReduce", start - 10, start, rank == "0" ? arrival(step + 1) - 40 : start + 20);
        }
        script.save(m_folder / ("rank" + rank + ".wlt"));
    }
    const TracePointer trace = open();
    EXPECT_THAT(jobOf(*trace).collectives, AllOf(SizeIs(10), Each(Field(&Collective::memberCount, 2))));
}

TEST_F(Ranks, AFolderIsNotConvertedIntoItself)
{
    m_job.save(m_folder.path());
    const std::string before = readFile(m_folder / "rank0.wlt");
    EXPECT_THAT(runWarpline({"convert", m_folder.path(), "-f", "-o", m_folder / "rank0.wlt"}).err,
                HasSubstr("elsewhere"));
    EXPECT_EQ(readFile(m_folder / "rank0.wlt"), before);
}

TEST_F(Ranks, InOneJsonFileOnlyPidsWithGpuWorkAreRanks)
{
    const auto eventsOfPid = [](int pid) {
        return fmt::format(
            R"({{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": {}, "tid": 1, "ts": 9, "dur": 1}},
            {{"ph": "X", "cat": "cpu_op", "name": "worker", "pid": 77, "tid": 77, "ts": 9, "dur": 1}},
            {{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "ts": 12, "dur": 5, "args": {{"device": 0, "stream": 7}}}})",
            pid);
    };
    const auto ranksOf = [&](const std::string& events) {
        writeFile(m_folder / "t.json", R"({"distributedInfo": {"rank": 3}, "traceEvents": [)" + events + "]}");
        std::vector<std::pair<int, int>> all;
        for (const nlohmann::json& rank : report(openTrace(m_folder / "t.json"), "ranks"))
            all.emplace_back(rank["rank"], rank["pid"]);
        return all;
    };
    EXPECT_THAT(ranksOf(eventsOfPid(5000)), ElementsAre(Pair(3, 5000)));
    EXPECT_THAT(ranksOf(eventsOfPid(5000) + "," + eventsOfPid(6000)), ElementsAre(Pair(0, 5000), Pair(1, 6000)));
}

} // namespace
} // namespace warpline::test
