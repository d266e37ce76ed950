// The real sampler on real processes. How many samples a stall gets depends on the machine, so one is enough here; the
// casebook measures their share.

#include "capture/sampler/ThreadHistory.h"
#include "core/model/Sensors.h"
#include "core/query/HostStacks.h"
#include "tests/capture/Collecting.h"

#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;

class HostSampling : public Collecting {
protected:
    void SetUp() override
    {
        if (!cpuTimersSpareSystemCalls())
            GTEST_SKIP() << "this kernel allows only a part of the sampling";
    }

    static std::string python(const std::string& script)
    {
        return "python3 -B " + testFile("standin/" + script) + " " + testFile("standin/libcuda.so.1") + " ";
    }
    std::string gaps() const { return runWarpline({"report", "gaps", m_path, "--min-gap=5ms", "--format=csv"}).out; }
    std::string folded() const { return runWarpline({"report", "host", m_path, "--by=folded", "--all-frames"}).out; }
};

TEST_F(HostSampling, GapsNameEachStallsFunctionStateAndLine)
{
    for (const auto& [stall, words] : {std::pair("sleeping", "pollForInput,sleeping,Stalls.h:[0-9]+,,"),
                                       {"io", "receiveReply,io,Stalls.h:[0-9]+,,"},
#ifndef __SANITIZE_THREAD__ // It holds signals back.
                                       {"running", "resample,running,Stalls.h:[0-9]+,,"},
                                       {"no-core", "resample,no-core,Stalls.h:[0-9]+,,"},
                                       {"lock", "takeBatch,lock,Stalls.h:[0-9]+,[a-z:]*resample,"},
                                       {"worker", "readFrame,io,Stalls.h:[0-9]+,[a-z:]*resample,"}
#endif
         }) {
        ASSERT_EQ(record(testFile("standin/stalling") + " " + stall, {"-f"}).status, 0);
        EXPECT_THAT(gaps(), ContainsRegex(words));
        EXPECT_THAT(summary(), AllOf(Field(&Summary::complete, true), Field(&Summary::warnings, IsEmpty())));
    }
}

#ifndef __SANITIZE_THREAD__
TEST_F(HostSampling, AStallAmidQuickLaunchesIsNamedAndSoAreTheLaunches)
{
    ASSERT_EQ(record(testFile("standin/stalling") + " running 25 2000").status, 0);
    EXPECT_THAT(gaps(), ContainsRegex("resample,running,Stalls.h:[0-9]+,,"));
    EXPECT_THAT(folded(), HasSubstr("launchInTurn (Stalling.cpp)"));
}
#endif

TEST_F(HostSampling, InPythonGapsNameEachStallsFunctionStateAndLine)
{
    const bool hasGil = Child({"python3", "-c", "import sys; assert 't' not in sys.abiflags"}).wait().status == 0;
    for (const auto& [stall, words] :
         {std::pair<std::string, std::string>("running", "augment,running,stalling.py:14,,"),
          {"sleeping", "poll_for_input,sleeping,stalling.py:18,,"},
          {"io", "receive_reply,io,stalling.py:23,,"},
          {"lock", "next_batch,lock,stalling.py:34,augment,"},
          {"worker", "next_batch,io,stalling.py:34,augment,"},
          {"gil", "read_sensor,gil,stalling.py:45,log_metrics,"},
          {"gc", "tidy_up,gc,stalling.py:49,,"}}) {
        if (stall == "gil" && !hasGil)
            continue;
        ASSERT_EQ(record(python("stalling_steps.py") + stall, {"-f"}).status, 0);
        EXPECT_THAT(gaps(), HasSubstr(words));
    }
}

TEST_F(HostSampling, InPythonNativeFramesStandBetweenTheFunctionsThatTheyConnectEvenWithoutCuda)
{
    writeFile(m_folder / "a.py", "import ctypes\n"
                                 "libc = ctypes.CDLL(None)\n"
                                 "def compare(a, b):\n"
                                 "    return libc.usleep(300000)\n"
                                 "def sort():\n"
                                 "    kind = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)\n"
                                 "    libc.qsort((ctypes.c_int * 2)(), 2, 4, kind(compare))\n"
                                 "sort()\n");
    ASSERT_EQ(record("python3 " + m_folder / "a.py").status, 0);
    EXPECT_THAT(
        folded(),
        ContainsRegex(
            R"(;<module> \(a.py\);sort \(a.py\);[^<]*qsort[^<]*;compare \(a.py\);[^<]*usleep[^<]*;\[Sleeping\] [0-9]+)"));
}

TEST_F(HostSampling, ABlockedThreadIsUnwoundThroughFunctionsThatKeepFramePointers)
{
    ASSERT_EQ(record(testFile("standin/frames")).status, 0);
    EXPECT_THAT(
        folded(),
        ContainsRegex(
            R"(;main \(Frames.cpp\);outer \(Frames.cpp\);inner \(Frames.cpp\);[a-z_]*syscall[^;]*;\[Sleeping\])"));
}

TEST_F(HostSampling, AProgramUnderStressBehavesAsWithoutIt)
{
    const std::string program = "exec " + testFile("standin/stress");
    const Outcome without = record(program, {"--no-host-samples"});
    EXPECT_THAT(without, FieldsAre(0, "SIGURG had no handler, and came 0 times\n", _));
    EXPECT_FALSE(hasHostSamples(*openTrace(m_path)));
    for (int round = 0; round < 5; ++round) {
        EXPECT_THAT(record(program, {"-f", "--host-interval=500us"}), FieldsAre(0, without.out, _));
        EXPECT_THAT(folded(), HasSubstr("(Stress.cpp)"));
    }
}

TEST_F(HostSampling, PythonUnderStressBehavesAsWithoutIt)
{
    for (int round = 0; round < 5; ++round) {
        EXPECT_THAT(record(python("stress.py"), {"-f", "--host-interval=500us"}), FieldsAre(0, "done\n", _));
        EXPECT_THAT(folded(), HasSubstr("repeat (stress.py)"));
    }
}

TEST_F(HostSampling, AKilledRunKeepsItsSamplesWithNamesThoughTheProgramIsGone)
{
    const std::string copy = m_folder / "app";
    std::filesystem::copy_file(testFile("standin/stalling"), copy);
    {
        const Child recorder(command("exec " + copy + " sleeping 100000"), m_setting);
        m_path += ".parts";
        ASSERT_TRUE(eventually([&] { return folded().find("pollForInput") != std::string::npos; }));
    }
    std::filesystem::remove(copy);
    EXPECT_THAT(gaps(), ContainsRegex("pollForInput,sleeping,Stalls.h:[0-9]+"));
}

TEST_F(HostSampling, OnlyTheWantedPartsAndProcessesAreSampled)
{
    ASSERT_EQ(record("exec $0 pause start 1 pause stop pause", {"--profiler-api"}).status, 0);
    const TracePointer trace = openTrace(m_path);
    const std::vector<Event> samples = eventsOf(*trace, EventKind::HostSample);
    ASSERT_THAT(samples, Not(IsEmpty()));
    EXPECT_GE(samples.front().start, second - (10 * millisecond));

    ASSERT_EQ(record("sleep 0.3; true", {"-f"}).status, 0);
    EXPECT_THAT(folded(), HasSubstr("Process sleep"));
    ASSERT_EQ(record("sleep 0.3; true", {"-f", "--no-children"}).status, 0);
    EXPECT_THAT(folded(), AllOf(HasSubstr("Process sh"), Not(HasSubstr("Process sleep"))));
    EXPECT_THAT(record("true", {"-f", "--host-interval=1us"}), FieldsAre(125, "", HasSubstr("from 500us to 1s")));
}

TEST_F(Collecting, TheSensorsThatACardHasAreReadUnlessSwitchedOff)
{
    ASSERT_EQ(record("exec $0 1 pause").status, 0);
    const TracePointer trace = openTrace(m_path);
    std::map<std::string, std::uint64_t> values;
    for (const Event& reading : eventsOf(*trace, EventKind::Reading))
        values[trace->nameOf(reading)] = reading.amount;
    EXPECT_THAT(values, ElementsAre(Pair("Memory clock", 2619), Pair("Power", 700), Pair("SM clock", 1410),
                                    Pair("power cap", throttle::powerCap)));
    ASSERT_EQ(record("exec $0 1 pause", {"-f", "--no-sensors"}).status, 0);
    EXPECT_THAT(eventsOf(*openTrace(m_path), EventKind::Reading), IsEmpty());
}

using SeenStretch = std::tuple<ThreadState, bool, Time, Time>;

/// With whether each has a stack, and its times in milliseconds.
std::vector<SeenStretch> inMilliseconds(const std::vector<Stretch>& stretches)
{
    std::vector<SeenStretch> seen(stretches.size());
    std::ranges::transform(stretches, seen.begin(), [](const Stretch& each) {
        return SeenStretch(each.doing.state, each.doing.stack != nullptr, each.range.start / millisecond,
                           each.range.end / millisecond);
    });
    return seen;
}

TEST(ThreadHistory, AWaitThatTheKernelCountsAfterwardsGoesToTheLooksBeforeIt)
{
    ThreadHistory history(2 * millisecond);
    history.addLook({2 * millisecond}, {ThreadState::Sleeping}, {});
    for (Time at = 4; at <= 14; at += 2)
        history.addLook({at * millisecond}, {ThreadState::Running}, {.waited = at < 14 ? 0 : 6 * millisecond});
    EXPECT_THAT(inMilliseconds(history.finish()),
                ElementsAre(FieldsAre(ThreadState::Sleeping, false, 1, 3), FieldsAre(ThreadState::Running, false, 3, 7),
                            FieldsAre(ThreadState::NoCore, false, 7, 13),
                            FieldsAre(ThreadState::Running, false, 13, 15)));
}

TEST(ThreadHistory, ASnapshotStandsOnlyForTheLooksNearIt)
{
    ThreadHistory history(2 * millisecond);
    history.addSnapshot({30 * millisecond}, 30 * millisecond,
                        std::make_shared<const std::vector<const StackFrame*>>(1));
    for (Time at = 2; at <= 60; at += 2)
        history.addLook({at * millisecond}, {ThreadState::Running}, {.ran = at * millisecond});
    EXPECT_THAT(inMilliseconds(history.finish()),
                ElementsAre(FieldsAre(_, false, 1, 15), FieldsAre(_, true, 15, 45), FieldsAre(_, false, 45, 61)));
}

TEST(ThreadHistory, TheRareSnapshotsOfBeatsAndThoseOfAStallStayApart)
{
    ThreadHistory history(2 * millisecond);
    const auto stackOf = [](std::size_t depth) {
        return std::make_shared<const std::vector<const StackFrame*>>(depth);
    };
    const auto seenAt = [](Time at) {
        return Sighting{at * millisecond, (at > 30 && at < 40 ? 30 : at) * millisecond};
    };
    history.addSnapshot(seenAt(4), 0, stackOf(1));
    history.addSnapshot(seenAt(37), 0, stackOf(2));
    for (Time at = 2; at <= 60; at += 2)
        history.addLook(seenAt(at), {ThreadState::Running}, {.ran = at * millisecond});
    const std::vector<Stretch> stretches = history.finish();
    EXPECT_THAT(inMilliseconds(stretches),
                ElementsAre(FieldsAre(_, true, 1, 31), FieldsAre(_, true, 31, 39), FieldsAre(_, true, 39, 61)));
    EXPECT_THAT(stretches.at(1).doing.stack, Pointee(SizeIs(2)));
    EXPECT_THAT(stretches.at(2).doing.stack, Pointee(SizeIs(1)));
}

} // namespace
} // namespace warpline::test
