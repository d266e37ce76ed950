// How runs end. These tests are built twice: for the stand-in, and with WARPLINE_ON_GPU for a real GPU.

#include "capture/launcher/Machine.h"
#include "core/model/CuptiValues.h"
#include "core/protocol/RecordProtocol.h"
#include "tests/capture/Collecting.h"
#include "tests/gpu/WhichCupti.h"

#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;

#ifdef WARPLINE_ON_GPU
constexpr bool isOnGpu = true;
#else
constexpr bool isOnGpu = false;
#endif

enum class Kept : std::uint8_t { All, UpToMark };

class Survival : public Test {
protected:
    void SetUp() override
    {
        if (isOnGpu && probeDriver().state != Driver::State::Ready)
            GTEST_SKIP() << "this machine has no GPU";
    }

    /// What the program prints goes through a pipe, to which no limit on files applies.
    void start(const std::string& ending)
    {
        std::vector<std::string> command = warplineCommand(
            {"record", "-o", m_path, "--", testFile(isOnGpu ? "survivor" : "standin/survivor"), ending});
        if (ending == "full-disk")
            command.insert(command.begin(), {"bash", "-o", "pipefail", "-c", "\"$@\" 2>&1 | cat", "bash"});
        m_recorder.emplace(command, isOnGpu ? Setting() : Setting{.environment = standInEnvironment()});
    }

    /// Returns the trace's warnings, once it is known to hold all that finished half a second before the end.
    std::vector<std::string> finish(int status, Kept kept = Kept::All)
    {
        m_outcome = m_recorder->wait();
        EXPECT_EQ(m_outcome.status, status) << m_outcome.err;
        m_trace = openTrace(std::filesystem::exists(m_path) ? m_path : m_path + ".parts");
        expectRecordedWith(m_trace->catalog(), isOnGpu ? chosenCupti() : testFile("standin/libcuda.so.1"));
        const std::vector<Event> kernels = eventsOf(*m_trace, EventKind::Kernel);
        // Without a buffer for each thread, CUPTI can hold work back for longer. The stretch is marked.
        const bool isCutOff = status == 137 || m_outcome.out.find("no longer being recorded") != std::string::npos;
        if (isOnGpu && isCutOff && cudaVersionOfCupti(cudaProcessesOf(*m_trace).at(0).cupti.version) < 12080)
            EXPECT_THAT(eventsNamed(*m_trace, "Work may be missing"), SizeIs(1));
        else
            EXPECT_THAT(std::stoul(m_outcome.out), AllOf(Ge(100U), Le(kept == Kept::All ? kernels.size() : 100)));
        const std::vector<Event> launches = eventsNamed(*m_trace, "cudaLaunchKernel");
        EXPECT_TRUE(std::ranges::includes(launches, kernels, {}, &Event::correlation, &Event::correlation));
        return summarize(*m_trace).warnings;
    }

    std::vector<std::string> endBy(const std::string& ending, int status)
    {
        start(ending);
        return finish(status);
    }

    void stopWhenStuck(const std::string& ending)
    {
        start(ending);
        ASSERT_TRUE(m_recorder->prints("stuck") &&
                    eventually([&] { return !openCallsIn(*openTrace(m_path + ".parts")).empty(); }));
        ::kill(m_recorder->pid(), stopSignal());
    }

    static std::vector<std::string> openCallsIn(const Trace& trace)
    {
        std::vector<std::string> names;
        for (const Event& event : eventsOf(trace)) {
            if (trace.signature(event.signature).has(Flag::Unfinished) && event.duration() > 200 * millisecond)
                names.push_back(trace.nameOf(event));
        }
        return names;
    }

    Process process() const { return cudaProcessesOf(*m_trace).at(0); }

    TempFolder m_folder;
    std::string m_path = m_folder / "run.wlt";
    std::optional<Child> m_recorder;
    Outcome m_outcome;
    TracePointer m_trace;
};

class SurvivalOfSignal : public Survival, public WithParamInterface<std::pair<const char*, int>> {};

TEST_P(SurvivalOfSignal, ClosesTheRecordingAndShowsWhatWasRunning)
{
    const auto [ending, signal] = GetParam();
    EXPECT_THAT(endBy(ending, 128 + signal), Contains(HasSubstr("killed by signal " + std::to_string(signal))));
    EXPECT_THAT(std::tuple(process().complete, process().leaving, process().signal),
                FieldsAre(true, Leaving::Signal, signal));
    EXPECT_THAT(countByName(*m_trace, EventKind::UnfinishedWork), ElementsAre(Pair(StartsWith("step("), 1)));
    EXPECT_THAT(eventsOf(*m_trace, EventKind::Unrecorded), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, SurvivalOfSignal,
                         Values(std::pair("abort", SIGABRT), std::pair("segfault", SIGSEGV),
                                std::pair("interrupt", SIGINT), std::pair("terminate", SIGTERM)),
                         [](const auto& each) { return each.param.first; });

TEST_F(Survival, UnderscoreExit)
{
    endBy("_exit", 3);
    EXPECT_THAT(std::pair(summarize(*m_trace).complete, describeEnding(m_trace->catalog().run)),
                Pair(true, "exited with status 3"));
}

TEST_F(Survival, ExecAfterOneThatFailed)
{
    EXPECT_THAT(endBy("exec", 4), IsEmpty());
    EXPECT_THAT(std::pair(process().complete, process().leaving), Pair(true, Leaving::Exec));
}

TEST_F(Survival, KillMarksWhatCuptiHeldBack)
{
    EXPECT_THAT(endBy("kill", 137), ElementsAre(HasSubstr("killed by signal 9"), HasSubstr("was not closed")));
    const Event stretch = onlyEvent(*m_trace, "Work may be missing");
    const std::size_t kept = summarize(*m_trace).kernels;
    EXPECT_TRUE(stretch.start <= eventsNamed(*m_trace, "cudaLaunchKernel").at(kept).end &&
                stretch.end >= m_trace->range().end);
}

TEST_F(Survival, KillOfTheRecorderToo)
{
    EXPECT_THAT(endBy("kill-both", 137), ElementsAre(HasSubstr("warpline was killed too")));
    EXPECT_THAT(eventsNamed(*m_trace, "Work may be missing"), SizeIs(1));
}

TEST_F(Survival, AnIllegalAddress)
{
    EXPECT_THAT(endBy("fault", 5),
                Contains(ContainsRegex("failed: .*Synchronize returned .*(IllegalAddress|ILLEGAL_ADDRESS)")));
}

TEST_F(Survival, DeviceReset)
{
    EXPECT_THAT(endBy("reset", 5), IsEmpty());
    EXPECT_EQ(summarize(*m_trace).kernels, eventsNamed(*m_trace, "cudaLaunchKernel").size());
}

TEST_F(Survival, AForkedChildDiesByItself)
{
    endBy("fork", SIGABRT);
    EXPECT_THAT(std::pair(summarize(*m_trace).complete, process().leaving), Pair(true, Leaving::Exit));
}

TEST_F(Survival, AJournalThatCannotGrow)
{
    EXPECT_THAT(endBy("full-disk", 5), Contains(HasSubstr("was not closed")));
    EXPECT_THAT(m_outcome.out, ContainsRegex("no longer being recorded, and runs on: .*File too large"));
}

TEST_F(Survival, StopDuringAKernelThatRunsFarTooLong)
{
    stopWhenStuck("stuck");
    EXPECT_THAT(finish(143), ElementsAre(HasSubstr("stopped on request"),
                                         StartsWith("stuck was launched, and still unfinished after")));
    EXPECT_THAT(openCallsIn(*m_trace), ElementsAre(EndsWith("Synchronize")));
    EXPECT_EQ(onlyEvent(*m_trace, "stuck()").correlation, eventsNamed(*m_trace, "cudaLaunchKernel").back().correlation);
}

TEST_F(Survival, StopWithAFullQueueBehindSuchAKernel)
{
    stopWhenStuck("stuck-full");
    EXPECT_THAT(finish(143, Kept::UpToMark), Contains(HasSubstr("waiting for room in a full queue")));
    EXPECT_LE(onlyEvent(*m_trace, "Work may be missing").start,
              eventsNamed(*m_trace, "cudaLaunchKernel").at(summarize(*m_trace).kernels).end);
    EXPECT_THAT(openCallsIn(*m_trace), ElementsAre("cudaLaunchKernel"));
}

} // namespace
} // namespace warpline::test
