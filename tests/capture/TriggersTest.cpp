// Armed runs and the flight recorder.

#include "core/journal/JournalFolder.h"
#include "core/present/findings/Findings.h"
#include "core/query/Queries.h"
#include "tests/capture/Collecting.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;

class Triggering : public Collecting {
protected:
    void start(const std::vector<std::string>& options, const std::string& script = "exec $L $D")
    {
        m_setting.environment.insert(m_setting.environment.end(),
                                     {"L=" + testFile("standin/looping"), "D=" + m_folder.path()});
        ASSERT_TRUE(m_recorder.emplace(command(script, options), m_setting).prints("step 0"));
    }

    Child& recorder() { return m_recorder.value(); }
    Outcome trigger(std::vector<std::string> options = {})
    {
        options.insert(options.begin(), {"trigger", std::to_string(recorder().pid())});
        return runWarpline(options);
    }
    bool saves(const std::string& name) const
    {
        return eventually([&] { return std::filesystem::exists(m_folder / name); });
    }
    Outcome end(const std::string& how = "done")
    {
        writeFile(m_folder / how, "");
        return recorder().wait();
    }

    TracePointer expectSteps(const std::string& name, Trigger::Cause cause) const
    {
        TracePointer trace = openTrace(m_folder / name);
        const Summary summary = summarize(*trace);
        EXPECT_THAT(std::tuple(summary.kernels, summary.complete, summary.warnings), FieldsAre(Gt(10), true, IsEmpty()))
            << name;
        EXPECT_EQ(trace->catalog().run.trigger.cause, cause);
        EXPECT_THAT(cudaProcessesOf(*trace), SizeIs(1));
        EXPECT_EQ(trace->gpus().at(0).device.name, "Stand-in");
        return trace;
    }

    std::optional<Child> m_recorder;
};

TEST_F(Triggering, AnArmedRunTracesOnlyForEachTrigger)
{
    start({"--armed", "--duration", "1"});
    Time before = 0;
    for (const std::string number : {"1", "2", "3"}) {
        ASSERT_THAT(trigger(), FieldsAre(0, m_folder / ("run-00" + number + ".wlt\n"), ""));
        ASSERT_TRUE(recorder().prints("untraced " + number));
        const TracePointer trace = expectSteps("run-00" + number + ".wlt", Trigger::Cause::Asked);
        const std::vector<Event> kernels = eventsOf(*trace, EventKind::Kernel);
        EXPECT_GT(kernels.front().start, std::exchange(before, kernels.back().end));
        EXPECT_THAT(eventsOf(*trace, EventKind::HostSample), Not(IsEmpty()));
    }
    EXPECT_THAT(end(), FieldsAre(0, Not(HasSubstr("\ntraced 4")), HasSubstr("run-003.wlt, because it was triggered")));
    EXPECT_THAT(m_folder.names(), ElementsAre("run-001.wlt", "run-002.wlt", "run-003.wlt"));
}

TEST_F(Triggering, KernelsThatAreLaunchedWhileAPartEndsHaveTheirCalls)
{
    m_setting.environment.emplace_back("STAND_IN_FAULT=slow-to-disable");
    start({"--armed", "--duration", "1"});
    trigger();
    const TracePointer trace = expectSteps("run-001.wlt", Trigger::Cause::Asked);
    EXPECT_NE(launchOf(*trace, eventsOf(*trace, EventKind::Kernel).back()).call, std::nullopt);
    end();
}

TEST_F(Triggering, AJobThatStandsStillIsToldWhere)
{
    writeFile(m_path, "An armed run has no use for this name.");
    writeFile(m_folder / "stall", "");
    start({"--armed"});
    trigger({"--duration", "1"});
    const Findings findings = findingsOf(*openTrace(m_folder / "run-001.wlt"));
    EXPECT_THAT(findings.all,
                ElementsAre(AllOf(Field(&Finding::kind, "stall"), Field(&Finding::callSite, "Looping.cpp:39"))));
    end();
}

TEST_F(Triggering, AProcessThatHasEndedDoesNotStandStill)
{
    start({"--armed", "--duration", "3"}, "$L $D; sleep 4");
    Child waiting(warplineCommand({"trigger", std::to_string(recorder().pid())}));
    ASSERT_TRUE(recorder().prints("traced 1"));
    end();
    ASSERT_EQ(waiting.wait().status, 0);
    EXPECT_THAT(findingsOf(*openTrace(m_folder / "run-001.wlt")).all, Each(Field(&Finding::kind, Ne("stall"))));
}

TEST_F(Triggering, CtrlCEndsAPartEarlyOrWithdrawsTheNext)
{
    start({"--armed", "--duration", "1000"});
    const auto command = warplineCommand({"trigger", std::to_string(recorder().pid())});
    Child first(command);
    ASSERT_TRUE(recorder().prints("traced 1") && recorder().prints("step 400"));
    Child next({"sh", "-c", "exec \"$@\" 2>&1", "sh", command[0], command[1], command[2]});
    ASSERT_TRUE(next.prints("waiting for the end"));
    ::kill(next.pid(), SIGINT);
    EXPECT_THAT(next.wait().out, HasSubstr("the trigger is withdrawn"));
    ::kill(first.pid(), SIGINT);
    EXPECT_THAT(first.wait(), FieldsAre(128 + SIGINT, EndsWith("run-001.wlt\n"), ""));
    EXPECT_LT(expectSteps("run-001.wlt", Trigger::Cause::Asked)->catalog().run.window.duration, 1000 * second);
    ASSERT_TRUE(recorder().prints("untraced 1"));
    end();
    EXPECT_THAT(m_folder.names(), ElementsAre("run-001.wlt"));
}

TEST_F(Triggering, TheFlightRecorderGoesOnAfterItsFolderWasAway)
{
    start({"--keep", "20", "--slow-step", "0"});
    ASSERT_TRUE(recorder().prints("step 400"));
    std::filesystem::rename(m_path + ".parts", m_folder / "away");
    ASSERT_TRUE(recorder().prints("step 800"));
    std::filesystem::rename(m_folder / "away", m_path + ".parts");
    ASSERT_TRUE(recorder().prints("step 1200"));
    EXPECT_EQ(end().status, 0);
    EXPECT_THAT(summary().kernels, Gt(1300));
    EXPECT_THAT(summary().warnings, Contains(HasSubstr("For a while, the recording could not be written")));
    EXPECT_THAT(m_folder.names(), ElementsAre("run.wlt"));
}

TEST_F(Triggering, RangesKeepDomainsAndStringsFromBeforeTheTrigger)
{
    start({"--armed"});
    trigger({"--duration", "1"});
    const TracePointer trace = openTrace(m_folder / "run-001.wlt");
    const Event step = eventsNamed(*trace, "step").at(1);
    EXPECT_THAT(std::pair(trace->text(trace->trackOf(step).name), trace->signature(step.signature).color),
                Pair("solver", 0xFF112233));
    EXPECT_THAT(eventsNamed(*trace, "l\u00e4uft"),
                Contains(AllOf(Field(&Event::start, Ge(step.start)), Field(&Event::end, Le(step.end)))).Times(1));
    EXPECT_THAT(eventsNamed(*trace, "all"), IsEmpty());
    end();
}

TEST_F(Triggering, AnOldCuptiGoesOnTracingAndStillServesEachTrigger)
{
    m_setting.environment.emplace_back("STAND_IN_FAULT=cupti-12.8");
    start({"--armed", "--duration", "1"});
    for (const char* name : {"run-001.wlt", "run-002.wlt"}) {
        trigger();
        const TracePointer trace = expectSteps(name, Trigger::Cause::Asked);
        EXPECT_GE(eventsOf(*trace, EventKind::Kernel).front().end, trace->catalog().run.window.delay);
        EXPECT_EQ(summarize(*trace).startUp, std::nullopt);
    }
    EXPECT_THAT(end(), FieldsAre(0, Not(HasSubstr("untraced")), _));
}

TEST_F(Triggering, WithoutATriggerNothingIsWrittenAndAPartThatTheEndCutsShortIsSaved)
{
    start({"--armed"});
    EXPECT_THAT(end(), FieldsAre(0, Not(HasSubstr("traced")), HasSubstr("no trigger came, so there is no trace")));
    EXPECT_THAT(m_folder.names(), IsEmpty());

    start({"--armed"});
    Child waiting(warplineCommand({"trigger", std::to_string(recorder().pid()), "--duration", "1000"}));
    ASSERT_TRUE(recorder().prints("traced 1") && recorder().prints("step 400"));
    EXPECT_THAT(end("crash"), FieldsAre(128 + SIGABRT, _, ContainsRegex("the program [^\n]*signal 6")));
    EXPECT_THAT(waiting.wait(), FieldsAre(0, EndsWith("run-001.wlt\n"), ""));
    EXPECT_THAT(summarize(*openTrace(m_folder / "run-001.wlt")).warnings, Contains(HasSubstr("signal 6")));
}

TEST_F(Triggering, AnyProcessOfTheJobOrAFileOfItsOwnersTriggersIt)
{
    const std::string file = m_folder / "go";
    writeFile(file, "");
    start({"--armed", "--duration", "1", "--trigger-file", file}, "echo $$ >$D/pid; exec $L $D");
    EXPECT_EQ(runWarpline({"trigger", std::to_string(std::stoi(readFile(m_folder / "pid")))}).status, 0);
    Child({"sh", "-c", "chmod 666 $0; touch $0; sleep 1; chmod 600 $0; touch $0", file}).wait();
    ASSERT_TRUE(saves("run-002.wlt"));
    expectSteps("run-002.wlt", Trigger::Cause::File);
    EXPECT_THAT(end().err, HasSubstr("go is no trigger, since others may write to it"));
    EXPECT_THAT(m_folder.names(), ElementsAre("go", "pid", "run-001.wlt", "run-002.wlt"));
}

TEST_F(Triggering, AnotherUserCannot)
{
    if (::geteuid() != 0)
        GTEST_SKIP() << "only root can become another user";
    start({"--armed"});
    EXPECT_THAT(Child({"setpriv", "--reuid=65534", "--inh-caps=+dac_override", "--ambient-caps=+dac_override",
                       warplineCommand({}).at(0), "trigger", std::to_string(recorder().pid())})
                    .wait(),
                FieldsAre(1, "", HasSubstr("only a job's owner can trigger it")));
    EXPECT_THAT(end().err, HasSubstr("no trigger came"));
}

TEST_F(Triggering, WhatCannotBeTriggeredIsNamed)
{
    EXPECT_THAT(runWarpline({"trigger", std::to_string(::getpid())}),
                FieldsAre(1, "", HasSubstr("no part of a run of")));
    EXPECT_THAT(record("true", {"--armed", "--trigger-file", m_folder / "no/go"}),
                FieldsAre(125, "", HasSubstr("in no folder that exists")));
    std::filesystem::create_symlink("real", m_folder / "link");
    EXPECT_THAT(record("true", {"--armed", "--trigger-file", m_folder / "link"}),
                FieldsAre(125, "", HasSubstr("is a link")));
    EXPECT_THAT(record("true", {"--keep", "5m"}), FieldsAre(125, "", HasSubstr("a number of seconds")));
    EXPECT_THAT(runWarpline({"trigger", "1000000000"}), FieldsAre(1, "", HasSubstr("there is no process")));
    for (const std::vector<std::string>& options :
         std::vector<std::vector<std::string>>{{"--armed", "--keep", "5"},
                                               {"--armed", "--operators"},
                                               {"--keep", "5", "--profiler-api"},
                                               {"--trigger-file", "go"},
                                               {"--slow-step", "2"},
                                               {"--keep", "5", "--slow-step", "1"}})
        EXPECT_THAT(record("true", options), FieldsAre(125, "", HasSubstr(options.front().substr(0, 2))))
            << options.back();
}

TEST_F(Triggering, TheFlightRecorderHoldsTheLatestStretchAndSavesItAtATriggerASlowStepAndACrash)
{
    start({"--keep", "2"});
    ASSERT_TRUE(recorder().prints("step 800"));
    EXPECT_THAT(journalsIn(m_path + ".parts"), Each(Not(ContainsRegex("-[0-9]+\\.wlj"))));
    EXPECT_THAT(trigger({"--duration", "1"}), FieldsAre(1, "", HasSubstr("--duration does not apply")));
    ASSERT_EQ(trigger().status, 0);
    const std::vector<Event> kernels = eventsOf(*expectSteps("run-001.wlt", Trigger::Cause::Asked), EventKind::Kernel);
    EXPECT_THAT(kernels.back().end - kernels.front().start, AllOf(Gt(second), Le(2 * second + 100 * millisecond)));

    writeFile(m_folder / "slow", "");
    ASSERT_TRUE(saves("run-002.wlt"));
    EXPECT_GE(expectSteps("run-002.wlt", Trigger::Cause::SlowStep)->catalog().run.trigger.took, 100 * millisecond);
    EXPECT_THAT(end("crash"), FieldsAre(128 + SIGABRT, _, HasSubstr("run-002.wlt, because a step of process")));
    EXPECT_THAT(summary().kernels, AllOf(Gt(10), Le(850)));
}

TEST_F(Triggering, TheFlightRecorderSavesAHangOnceAndItsFolderOpensAfterAKill)
{
    start({"--keep", "3", "--slow-step", "0"}, "echo $$ >$D/pid; exec $L $D");
    ASSERT_TRUE(recorder().prints("step 400"));
    writeFile(m_folder / "stall", "");
    ASSERT_TRUE(saves("run-001.wlt"));
    expectSteps("run-001.wlt", Trigger::Cause::Hang);
    EXPECT_THAT(runWarpline({"report", "findings", m_folder / "run-001.wlt"}).out,
                ContainsRegex("\n1\\. The GPU finished no work for [^\n]*Looping.cpp:39"));
    ASSERT_TRUE(recorder().prints("step 800"));
    ::kill(recorder().pid(), SIGKILL);
    ::kill(std::stoi(readFile(m_folder / "pid")), SIGKILL);
    recorder().wait();
    EXPECT_THAT(m_folder.names(), ElementsAre("pid", "run-001.wlt", "run.wlt.parts"));
    const TracePointer rest = openTrace(m_path + ".parts");
    EXPECT_THAT(std::pair(summarize(*rest).kernels, rest->gpus().at(0).device.name),
                Pair(AllOf(Gt(100), Lt(1600)), "Stand-in"));
}

TEST_F(Triggering, TheFlightRecorderSavesACrashThatTheProgramOutlives)
{
    start({"--keep", "2"}, "$L $D; sleep 4");
    ASSERT_TRUE(recorder().prints("step 400"));
    EXPECT_THAT(end("crash").err, AllOf(HasSubstr("had ended, and the program ran on"), Not(HasSubstr("never used"))));
    const Summary saved = summarize(*openTrace(m_folder / "run-001.wlt"));
    EXPECT_GT(saved.kernels, 10U);
}

using OtherRecords = Collecting;

TEST_F(OtherRecords, WholeGraphsTakeThePlaceOfTheirNodes)
{
    record("exec $0 capture 3 instantiate replay replay 1", {"--whole-graphs"});
    EXPECT_THAT(std::pair(summary().kernels, countByName(*openTrace(m_path), EventKind::GraphLaunch)),
                Pair(1, Counts{{"Graph 2", 2}}));
}

TEST_F(OtherRecords, ConstructsOfOpenAccAndOnRequestOfOpenMpHaveTheirWorkAndLines)
{
    const std::string program = "exec " + testFile("standin/directives");
    record(program);
    EXPECT_EQ(countByName(*openTrace(m_path), EventKind::Operator),
              (Counts{{"acc_compute_construct@jacobi.f90:48", 1}}));
    record(program, {"-f", "--no-openacc", "--openmp"});
    EXPECT_EQ(countByName(*openTrace(m_path), EventKind::Operator), (Counts{{"omp target", 1}}));
    EXPECT_THAT(stackOf("omp target"), ElementsAre(Field(&StackFrame::file, EndsWith("Directives.cpp"))));
    EXPECT_THAT(runWarpline({"report", "operators", m_path}).out, ContainsRegex(" 30 ns .*omp target"));
}

} // namespace
} // namespace warpline::test
