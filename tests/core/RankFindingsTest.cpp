// What generated jobs are told: who is late and why, what that costs, and who hangs. The casebook has real ones.

#include "core/model/Sensors.h"
#include "core/present/path/PathTables.h"
#include "core/present/path/WhatIf.h"
#include "core/present/ranks/RankWords.h"
#include "tests/core/GeneratedJob.h"

namespace warpline::test {
namespace {

using namespace testing;

double predictedStep(const TracePointer& trace, const std::string& name, double factor)
{
    const WhatIf question{{{name, [&](const std::string& each) { return each.starts_with(name); }, factor}}};
    return static_cast<double>(answerTo(question, Simulation(*trace)).predictedStep.value_or(0)) / microsecond;
}

TEST_F(Ranks, ALateRankIsNamedWithItsFunctionAndWhatAReplaySaves)
{
    makeLate(2, {.hostCode = 9000});
    const Findings findings = findingsOf(*open());
    const Finding& first = findings.all.at(0);
    EXPECT_EQ(first.title, "Rank 2 (on node2) is late, in `augment` (app.py:7)");
    EXPECT_THAT(first.evidence, HasSubstr("It is the latest in every step."));
    EXPECT_NEAR(static_cast<double>(first.predicted.value_or(0)), 9e6, 5e4);
    EXPECT_THAT(findings.all, Each(Field(&Finding::kind, Ne("host-code"))));
}

TEST_F(Ranks, TheFirstRankCanBeTheLateOne)
{
    makeLate(0, {.hostCode = 9000});
    EXPECT_NEAR(static_cast<double>(firstFinding().predicted.value_or(0)), 9e6, 5e4);
}

TEST_F(Ranks, WhatStartUpLeavesInTheSecondStepIsNotSavedInEveryStep)
{
    m_job.doing = [](std::uint32_t rank, std::uint32_t step) {
        const Time late = step == 1 ? 11'000 : 9000;
        return Doing{.hostCode = rank == 2 ? late : 0};
    };
    EXPECT_NEAR(static_cast<double>(firstFinding().predicted.value_or(0)), 9e6, 5e4);
}

TEST_F(Ranks, TheSavingStopsAtTheNextLatestRank)
{
    m_job.doing = [](std::uint32_t rank, std::uint32_t) {
        return Doing{.hostCode = std::array<Time, 4>{0, 3000, 0, 9000}[rank]};
    };
    EXPECT_NEAR(static_cast<double>(firstFinding().predicted.value_or(0)), 6e6, 5e4);
}

TEST_F(Ranks, MoreKernelsAreMoreWork)
{
    makeLate(3, {.kernels = 7});
    const Finding first = firstFinding();
    EXPECT_EQ(first.title, "Rank 3 (on node3) is late: more work");
    EXPECT_THAT(first.evidence, HasSubstr("It launches 7 kernels, against 4."));
}

TEST_F(Ranks, TheSameKernelsTakingLongerAreSlower)
{
    makeLate(1, {.kernelTime = 900});
    EXPECT_EQ(firstFinding().title, "Rank 1 (on node1) is late: slower kernels");
}

TEST_F(Ranks, WaitingForAGpuThatAnotherRankHasIsNoFaultOfTheCpuOrTheKernels)
{
    m_job.ranksOnHost = 4;
    m_job.finish = [](std::uint32_t, Script& script, Time) { script.catalog().devices[0].uuid = "GPU-0"; };
    const auto titleWith = [&](Doing doing) {
        makeLate(1, doing);
        const TempFolder folder;
        return findingsOf(*partOf(openJob({m_job.save(folder.path())}, {}, EventsNeeded::OfAllRanks), {}))
            .all.at(0)
            .title;
    };
    EXPECT_EQ(titleWith({.queued = 2000}), "Rank 1 is late: a shared GPU");
    EXPECT_EQ(titleWith({.kernelTime = 900}), "Rank 1 is late: a shared GPU");
    EXPECT_EQ(titleWith({.hostCode = 9000, .queued = 2000}), "Rank 1 is late, in `augment` (app.py:7)");
}

TEST_F(Ranks, SlowerKernelsAtALoweredClockAreThrottling)
{
    makeLate(1, {.kernelTime = 900});
    m_job.finish = [](std::uint32_t rank, Script& script, Time end) {
        const auto read = [&](Sensor sensor, std::uint64_t value) {
            const auto subtype = static_cast<std::uint32_t>(sensor);
            script.add({.kind = TrackKind::Sensors, .subtype = subtype},
                       {.kind = EventKind::Reading, .subtype = subtype}, "reading", Script::micros(0, end),
                       {.amount = value});
        };
        read(Sensor::SmClock, rank == 1 ? 1100 : 1980);
        if (rank == 1)
            read(Sensor::Throttling, throttle::heat);
    };
    const Finding first = firstFinding();
    EXPECT_THAT(first.title, StartsWith("Rank 1 (on node1) is late: a lowered clock"));
    EXPECT_THAT(first.evidence, HasSubstr("1100 MHz, against 1980 MHz"));
}

TEST_F(Ranks, RanksThatTakeTurnsAreNotBlamedOneByOne)
{
    m_job.doing = [](std::uint32_t rank, std::uint32_t step) {
        return Doing{.kernelTime = step % 4 == rank ? 900 : 500};
    };
    const Finding first = firstFinding();
    EXPECT_THAT(first.title, StartsWith("The ranks take turns at being late"));
    EXPECT_THAT(first.evidence, HasSubstr("4 ranks are the latest"));
}

TEST_F(Ranks, TheLongestSlowStepThatTheyWereSavedForComesFirst)
{
    m_job.finish = [](std::uint32_t rank, Script& script, Time) {
        script.catalog().run.ending = Ending::RanOn;
        script.catalog().run.trigger = {Trigger::Cause::SlowStep,
                                        (10 + rank) * millisecond,
                                        millisecond,
                                        Script::origin + (JobScript::start + 10) * microsecond,
                                        Script::pid,
                                        std::to_string(rank)};
    };
    EXPECT_THAT(firstFinding(), AllOf(Field(&Finding::title, "A step took 13.00 ms instead of 1.000 ms"),
                                      Field(&Finding::example, Ne(Event()))));
}

TEST_F(Ranks, ABalancedJobIsToldOnlyOfItsTransfers)
{
    const Findings findings = findingsOf(*open());
    ASSERT_EQ(findings.all.size(), 1);
    EXPECT_EQ(findings.all[0].kind, "exposed-communication");
    EXPECT_NEAR(static_cast<double>(findings.all[0].saving) / static_cast<double>(findings.all[0].steps), 399e3, 3e3);
}

TEST_F(Ranks, AJobThatHardlyCommunicatesIsHealthy)
{
    m_job.transfer = 20;
    EXPECT_TRUE(findingsOf(*open()).isHealthy);
}

TEST_F(Ranks, ThePathLeadsToTheLateRankAndWhatIfCrossesToIt)
{
    makeLate(2, {.hostCode = 8000});
    const TracePointer waiting = open({.rank = 0});
    const Simulation simulation(*waiting);
    const PathTime most = pathTimesOf(simulation, simulation.path()).at(0);
    EXPECT_EQ(most.name, "augment");
    EXPECT_EQ(most.rank, 2);
    EXPECT_NEAR(simulation.errorOfReplay(), 0, 0.1);

    EXPECT_NEAR(predictedStep(open(), "augment", 2), 4000 + 2410, 20);
    EXPECT_NEAR(predictedStep(open(), "layer", 2), 8000 + 1410, 20);
    EXPECT_NEAR(predictedStep(open(), "nccl", 2), 8000 + 2210, 20) << "only the transfer is shorter";
    EXPECT_NEAR(predictedStep(waiting, "layer", 2), 8000 + 2410, 20) << "that rank only waits longer";
}

TEST_F(Ranks, OfManyRanksTheLatestAreFollowed)
{
    m_job.ranks = 24;
    makeLate(19, {.hostCode = 8000});
    EXPECT_NEAR(predictedStep(open(), "augment", 2), 4000 + 2410, 20);
    EXPECT_THAT(scopeOfPath(Simulation(*open())), HasSubstr("waits for others stay as they are"));
}

TEST_F(Ranks, AHangNamesTheRankThatNeverCameWithItsStack)
{
    m_job.finish = [&](std::uint32_t rank, Script& script, Time end) {
        script.catalog().processes[0].complete = false;
        if (rank == 1)
            script.sample(ThreadState::Io, {"main", "next_batch"}, end, end + 5'000'000);
        else
            m_job.addAllReduce(script, rank, Script::micros(end + 100, end + 5'000'000), 0, false);
    };
    const Finding first = firstFinding();
    EXPECT_EQ(first.title, "The job hangs: rank 1 (on node1) never came to AllReduce number 13 of group all");
    EXPECT_THAT(first.evidence, AllOf(HasSubstr("Ranks 0, 2 and 3 had been in"),
                                      HasSubstr("`next_batch` (app.py:10), called from `main`")));
    const nlohmann::json ranks = report(open(), "ranks");
    EXPECT_EQ(ranks[0]["stuck_in"], "AllReduce number 13 of group all");
    EXPECT_EQ(ranks[1]["missing"], true);
}

TEST_F(Ranks, AJobThatIsStoppedInAShortCollectiveDoesNotHang)
{
    m_job.finish = [&](std::uint32_t rank, Script& script, Time end) {
        script.catalog().processes[0].complete = false;
        if (rank != 1)
            m_job.addAllReduce(script, rank, Script::micros(end + 100, end + 900), 0, false);
    };
    EXPECT_THAT(findingsOf(*open()).all, Each(Field(&Finding::kind, Ne("hang"))));
}

} // namespace
} // namespace warpline::test
