#include "core/protocol/Installation.h"
#include "core/protocol/RecordProtocol.h"
#include "tests/capture/Collecting.h"

namespace warpline::test {
namespace {

using namespace testing;

TEST_F(Collecting, EveryLaunchOfManyBuffersArrivesAndOnlyTheTraceRemains)
{
    const Outcome outcome = record("exec $0 30000");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("30,000 kernels"));
    const TracePointer trace = openTrace(m_path);
    EXPECT_EQ(countByName(*trace, EventKind::Kernel), (Counts{{"step()", 30000}}));
    EXPECT_THAT(std::tuple(summary().apiCalls, summary().complete, summary().warnings),
                FieldsAre(30000, true, IsEmpty()));
    EXPECT_EQ(trace->catalog().findDevice(0, 0)->limits.sharedReservedPerBlock, 1024U);
    EXPECT_THAT(m_folder.names(), ElementsAre("run.wlt"));
}

TEST_F(Collecting, CopiesBetweenGpusAreAskedForOnceThereCanBeAny)
{
    const auto copiesOf = [&](const std::string& steps, const std::vector<std::string>& options = {}) {
        std::filesystem::remove(m_path);
        record("$0 1 " + steps, options);
        return eventsOf(*openTrace(m_path), EventKind::Copy).size();
    };
    EXPECT_EQ(copiesOf("peer-copy"), 0U); // A real program cannot make this one.
    EXPECT_EQ(copiesOf("context peer-copy"), 1U);
    EXPECT_EQ(copiesOf("open-peer peer-copy open-peer peer-copy"), 2U);
    EXPECT_EQ(copiesOf("open-peer peer-copy", {"--no-api"}), 1U);
}

TEST_F(Collecting, TheProgramDoesNotSeeOurSignalHandlers)
{
    EXPECT_EQ(record("$0 1 ask-handler").out, "00");
}

TEST_F(Collecting, AWhileWithoutFreeDescriptorsLosesNothing)
{
    record("$0 1 no-descriptors 1");
    EXPECT_THAT(std::tuple(summary().kernels, summary().complete), FieldsAre(3, true));
}

TEST_F(Collecting, NvLinksAreSummedForEachPeer)
{
    record("$0 1");
    EXPECT_THAT(openTrace(m_path)->catalog().links,
                ElementsAre(FieldsAre(0, 0, LinkKind::Pcie, "", 4, 8, _),
                            FieldsAre(0, 0, LinkKind::NvLink, "", 0, 1, 25'000'000'000),
                            FieldsAre(0, 0, LinkKind::NvLink, "GPU-other", 0, 2, 50'000'000'000)));
}

TEST_F(Collecting, TheLinkToAGraceProcessorIsTheSumOfItsActiveC2cLinks)
{
    m_setting.environment.emplace_back("STAND_IN_FAULT=grace");
    record("$0 1");
    EXPECT_THAT(openTrace(m_path)->catalog().links,
                Contains(FieldsAre(0, 0, LinkKind::C2c, "", 0, 9, 225'000'000'000)));
}

TEST_F(Collecting, EachProcessHasItsLinksWhileTheRunGoesOn)
{
    const std::string done = m_folder / "done";
    Child recorder(command("$0 1; $0 1; echo ran; until test -e " + done + "; do sleep 0.1; done"), m_setting);
    ASSERT_TRUE(recorder.prints("ran"));
    const auto links = [](const std::string& path) { return openTrace(path)->catalog().links; };
    EXPECT_TRUE(eventually([&] { return links(m_path + ".parts").size() == 6; }));
    const std::vector<Link> early = links(m_path + ".parts");
    writeFile(done, "");
    recorder.wait();
    EXPECT_EQ(std::ranges::count(early, 1U, &Link::process), 3);
    EXPECT_EQ(links(m_path), early);
}

TEST_F(Collecting, ChildrenAreFollowedAndAForkAddsNothing)
{
    EXPECT_EQ(record("$0 3 fork 4; $0 10").status, 0);
    EXPECT_THAT(cudaProcessesOf(*openTrace(m_path)), SizeIs(2));
    EXPECT_THAT(std::pair(summary().kernels, summary().complete), Pair(17, true));
}

TEST_F(Collecting, SwitchesLeaveOutChildrenAndCalls)
{
    record("$0 10; (sh -c 'sleep 0.3; exec $0 20' $0 &); exec $0 3", {"--no-children", "--no-api"});
    EXPECT_THAT(std::pair(summary().kernels, summary().apiCalls), Pair(3, 0));
}

TEST_F(Collecting, WorkThatAScriptLeftInTheBackgroundIsWaitedFor)
{

    EXPECT_EQ(record("(sleep 0.5; $0 1 pause 1) & exit 3").status, 3);
    EXPECT_THAT(std::pair(summary().kernels, summary().complete), Pair(2, true));
}

TEST_F(Collecting, AKilledTargetKeepsWhatTheTimerFlushed)
{
    Child recorder(command("echo $$ > pid; exec $0 25 wait"), {m_folder.path(), m_setting.environment});
    ASSERT_TRUE(recorder.prints("waiting") && journalsReach(25));
    ::kill(std::stoi(readFile(m_folder / "pid")), SIGKILL);
    const Outcome outcome = recorder.wait();
    EXPECT_EQ(outcome.status, 137);
    EXPECT_THAT(outcome.err, HasSubstr("killed by signal 9"));
    EXPECT_THAT(std::pair(summary().kernels, summary().complete), Pair(25, false));
}

TEST_F(Collecting, WhenTheRecorderIsKilledTooItsJournalsOpenLikeATrace)
{
    {
        const Child recorder(command("exec $0 25 wait"), m_setting);
        ASSERT_TRUE(recorder.prints("waiting") && journalsReach(25));
    }
    const TracePointer trace = openTrace(m_path + ".parts");
    EXPECT_THAT(std::pair(summarize(*trace).kernels, summarize(*trace).complete), Pair(25, false));
    EXPECT_EQ(trace->catalog().run.command.at(0), "sh");
    EXPECT_THAT(record("true", {"-f"}).err, HasSubstr("holds another run"));
}

TEST_F(Collecting, StoppingClosesTheRecordingInGoodOrder)
{
    Child recorder(command("$0 25 wait; sleep 100"), m_setting);
    ASSERT_TRUE(recorder.prints("waiting"));
    ::kill(recorder.pid(), stopSignal());
    EXPECT_EQ(recorder.wait().status, 143);
    EXPECT_THAT(std::pair(summary().kernels, summary().complete), Pair(25, true));
}

TEST_F(Collecting, ATimeLimitEndsAProgramWhoseMainThreadHasLeft)
{
    EXPECT_EQ(record("exec $0 2 leave-main", {"--time-limit", "0.5"}).status, 143);
}

TEST_F(Collecting, AProgramThatClosesAllDescriptorsIsStillRecorded)
{
    record("exec $0 2 close-all 3");
    EXPECT_THAT(std::pair(summary().kernels, summary().complete), Pair(5, true));
}

TEST_F(Collecting, AJournalThatCannotGrowEndsTheRecordingAndNotTheTarget)
{
    const Outcome outcome = record("$0 fill-disk 5000 && echo survived");
    EXPECT_EQ(outcome.out, "survived\n");
    EXPECT_THAT(outcome.err, HasSubstr("File too large"));
    EXPECT_FALSE(summary().complete);
}

TEST_F(Collecting, WhenRecordingIsImpossibleTheTargetRunsAndTheCauseIsNamed)
{
    const std::map<std::string, std::string> causes{
        {"STAND_IN_FAULT=subscribed", "another profiler or a debugger is attached"},
        {"STAND_IN_FAULT=no-gpu", "no GPU"},
        {"WARPLINE_CUPTI=/nowhere/libcupti.so", "CUPTI cannot be loaded"},
    };
    for (const auto& [variable, cause] : causes) {
        Setting setting = m_setting;
        setting.environment.push_back(variable);
        const Outcome outcome = Child(command("$0; exit 7", {"-f"}), setting).wait();
        EXPECT_EQ(outcome.status, 7);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_THAT(summary().warnings, ElementsAre(HasSubstr(cause)));
    }
}

TEST_F(Collecting, AProgramThatNeverTouchesCudaIsToldSo)
{
    EXPECT_THAT(record("true").err, HasSubstr("the program never used CUDA"));
    EXPECT_THAT(record("exit 2", {"-f"}).err, HasSubstr("exited with status 2 before it used CUDA"));
}

TEST_F(Collecting, DoctorListsTheGpuAndCupti)
{
    const Outcome doctor = runWarpline({"doctor"}, m_setting);
    EXPECT_EQ(doctor.status, 0);
    EXPECT_THAT(doctor.out, AllOf(ContainsRegex("GPU +ok +0: Stand-in"), HasSubstr("version 130001, from CUDA 13.0")));
}

#ifndef __SANITIZE_ADDRESS__
TEST(CollectorLibrary, NeedsOnlyTheCLibraryAndShowsOnlyItsEntryPoints)
{
    const auto inspect = [](const std::string& script, Part part = Part::Collector) {
        return Child({"sh", "-c", script, pathOf(part)}).wait().out;
    };
    EXPECT_EQ(inspect("nm -D --defined-only \"$0\" | cut -d' ' -f3"),
              "InitializeInjection\nInitializeInjectionNvtx\nInitializeInjectionNvtx2\n"
              "InitializeInjectionNvtxExtension\nacc_register_library\nompt_start_tool\nwarplineSnapshots\n");
    for (const Part part : {Part::Collector, Part::Counters, Part::BlockTimer}) {
        if (isInstalled(part)) {
            EXPECT_THAT(inspect("objdump -p \"$0\" | awk '/NEEDED/ { printf \"%s \", $2 }'", part),
                        MatchesRegex("((lib(c|m|dl|pthread|rt)\\.so|ld-linux)[^ ]* )+"));
        }
    }
}
#endif

TEST_F(Collecting, QueriesAreLeftOutUnlessAskedFor)
{
    record("exec $0 query 1");
    EXPECT_EQ(summary().apiCalls, 1U);
    record("exec $0 query 1", {"-f", "--queries"});
    EXPECT_EQ(countByName(*openTrace(m_path), EventKind::RuntimeCall),
              (Counts{{"cudaGetDevice", 1}, {"cudaLaunchKernel", 1}}));
}

TEST_F(Collecting, ThreadsThatComeAndGoLoseNothing)
{
    EXPECT_THAT(record("exec $0 threads threads"), FieldsAre(0, "", _));
    EXPECT_THAT(std::tuple(summary().kernels, summary().apiCalls, summary().warnings),
                FieldsAre(80'000, 80'000, IsEmpty()));
}

TEST_F(Collecting, PythonsOwnEndingsCloseTheRecording)
{
    if (Child({"sh", "-c", "python3 -c 'import ctypes'"}).wait().status != 0)
        GTEST_SKIP() << "there is no python3";
    for (const auto& [ending, status] : {std::pair("os._exit(3)", 3),
                                         {"raise KeyboardInterrupt", 130},
                                         {"os.execvp('true', ['true'])", 0},
                                         {"subprocess.run(['true']); signal.signal(15, lambda *_: sys.exit(9)); "
                                          "os.kill(os.getpid(), 15); signal.pause()",
                                          9}}) {
        writeFile(m_folder / "end.py", std::string("import ctypes, os, signal, subprocess, sys\n"
                                                   "cuda = ctypes.CDLL(sys.argv[1])\n"
                                                   "cuda.cuInit(0)\n"
                                                   "cuda.standInLaunch(b'k', 1, ctypes.c_ulong(30))\n") +
                                           ending);
        EXPECT_EQ(record("exec python3 " + m_folder / "end.py " + testFile("standin/libcuda.so.1"), {"-f"}).status,
                  status);
        EXPECT_THAT(std::pair(summary().kernels, cudaProcessesOf(*openTrace(m_path)).at(0).complete), Pair(1, true))
            << ending;
    }
}

TEST_F(Collecting, ADiskThatFillsLeavesTheProgramRunningAndKeepsWhatWasWritten)
{
    if (Child({"unshare", "-rm", "mount", "-t", "tmpfs", "none", m_folder.path()}).wait().status != 0)
        GTEST_SKIP() << "no small file system can be mounted here";
    std::vector<std::string> words = command("$0 10 pause 300000 && echo survived");
    words.insert(words.begin(), {"unshare", "-rm", "sh", "-c",
                                 R"(mount -t tmpfs -o size=256k none "$0" && "$@"; "$1" report kernels "$0"/run.wlt*)",
                                 m_folder.path()});
    const Outcome outcome = Child(words, m_setting).wait();
    EXPECT_THAT(outcome.out, AllOf(StartsWith("survived\n"), HasSubstr("step")));
    EXPECT_THAT(outcome.err, ContainsRegex("no longer being recorded, and runs on: .*No space left"));
}

} // namespace
} // namespace warpline::test
