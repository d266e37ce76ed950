// Machines and environments that differ from the one that built Warpline, on the stand-in.

#include "capture/launcher/Recording.h"
#include "core/query/Queries.h"
#include "tests/capture/Collecting.h"

#include <unistd.h>

#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

TEST_F(Collecting, UnderWslRecordsCallsAndPausesAllGetWallTimes)
{
    ASSERT_EQ(record("STAND_IN_FAULT=wsl exec $0 start 2 stop 1 pause start 3 synchronize", {"--profiler-api"}).status,
              0);
    const TracePointer trace = openTrace(m_path);
    const auto& run = trace->catalog().run;
    EXPECT_THAT(trace->range(), FieldsAre(Gt(0), Lt(run.endUnixNs - run.originUnixNs)));
    const std::vector<Event> kernels = eventsOf(*trace, EventKind::Kernel);
    ASSERT_THAT(kernels, SizeIs(5));
    EXPECT_THAT(eventsOf(*trace, EventKind::Unrecorded),
                ElementsAre(Property(&Event::range, FieldsAre(Gt(kernels[1].start), Lt(kernels[2].start)))));
    for (const Event& kernel : kernels)
        EXPECT_TRUE(launchOf(*trace, kernel).call.value().range().touches(kernel.range()));
}

TEST_F(Collecting, WhereCuptiCannotStopTracingKernelsThoseOfAPauseAreLeftOut)
{
    m_setting.environment.emplace_back("STAND_IN_FAULT=cupti-12.8");
    for (const std::vector<std::string>& options :
         {std::vector<std::string>{"-f", "--profiler-api"}, {"-f", "--profiler-api", "--no-api"}}) {
        ASSERT_EQ(record("exec $0 1 start 10 stop 100 start 1000 stop other", options).status, 0);
        EXPECT_EQ(countByName(*openTrace(m_path), EventKind::Kernel), (Counts{{"step()", 1010}}));
    }
    ASSERT_EQ(record("exec $0 3 pause pause pause 20000", {"-f", "--duration", "1.5"}).status, 0);
    EXPECT_THAT(std::pair(summary().kernels, summary().warnings), Pair(3, IsEmpty()));
}

TEST_F(Collecting, TheSummarySaysWhichCuptiRecorded)
{
    record("$0 1; $0 1");
    const std::string path = testFile("standin/libcuda.so.1");
    EXPECT_THAT(cuptiLibrariesOf(openTrace(m_path)->catalog()), ElementsAre(FieldsAre(path, 130001)));
    EXPECT_THAT(runWarpline({"report", "summary", m_path}).out, HasSubstr("CUDA 13.0, " + path));
    EXPECT_THAT(runWarpline({"report", "summary", "--format", "json", m_path}).out, HasSubstr(R"("cuda": "13.0")"));
}

TEST_F(Collecting, PythonGetsTheCuptiOfAnEnvironmentThatOnlyTheJobScriptActivates)
{
    if (Child({"python3", "-m", "venv", "--without-pip", m_folder / "env"}).wait().status != 0)
        GTEST_SKIP() << "there is no python3 with venv";
    const auto plant = [](const fs::path& path) {
        fs::create_directories(path.parent_path());
        fs::copy_file(testFile("standin/libcuda.so.1"), path);
        return path.native();
    };
    const fs::path packages = fs::directory_iterator(m_folder / "env/lib")->path() / "site-packages/nvidia";
    const std::string twelve = plant(packages / "cuda_cupti/lib/libcupti.so.12");
    const std::string thirteen = plant(packages / "cu13/lib/libcupti.so.13");
    const std::string toolkit = plant(m_folder / "cuda/lib64/libcupti.so.12");
    const auto cuptiOf = [&](const std::string& script) {
        record(". " + m_folder / "env/bin/activate; " + script, {"-f"});
        return cudaProcessesOf(*openTrace(m_path)).at(0).cupti.path;
    };
    const std::string python = "python -c 'import ctypes; ctypes.CDLL(\"libcuda.so.1\").cuInit(0)'";
    EXPECT_EQ(cuptiOf(python), testFile("standin/libcuda.so.1"));
    m_setting.environment.insert(m_setting.environment.end(), {"WARPLINE_CUPTI", "CUDA_HOME=" + m_folder / "cuda"});
    EXPECT_EQ(cuptiOf(python), thirteen);
    EXPECT_EQ(cuptiOf("STAND_IN_FAULT=driver-535 " + python), twelve);
    EXPECT_EQ(cuptiOf("$0"), toolkit);
    EXPECT_EQ(cuptiOf("WARPLINE_CUPTI=" + twelve + " " + python), twelve);

    // The same Python outside its environment, with the packages of the user.
    const fs::path version = packages.parent_path().parent_path().filename();
    const std::string outside = "PATH=" + m_folder / "bin PYTHONUSERBASE=" + m_folder / "user " + python;
    fs::create_directory(m_folder / "bin");
    fs::create_symlink(fs::canonical(m_folder / "env/bin/python"), m_folder / "bin/python");
    plant(m_folder / "user/lib/python3.1/site-packages/nvidia/cu13/lib/libcupti.so.13");
    EXPECT_EQ(cuptiOf(outside), toolkit);
    const std::string users =
        plant(fs::path(m_folder / "user/lib") / version / "site-packages/nvidia/cu13/lib/libcupti.so.13");
    EXPECT_EQ(cuptiOf(outside), users);

    // Only the process has the older driver, as on a compute node.
    const std::string newer = plant(m_folder / "cuda13/lib64/libcupti.so.13");
    m_setting.environment.insert(m_setting.environment.end(),
                                 {"CUDA_HOME=" + m_folder / "cuda13", "CUDA_PATH=" + m_folder / "cuda"});
    EXPECT_EQ(cuptiOf("$0"), newer);
    EXPECT_EQ(cuptiOf("STAND_IN_FAULT=driver-535 $0"), toolkit);
}

TEST_F(Collecting, RecordingLeavesOurOwnEnvironmentAsItWas)
{
    const auto variables = [] {
        std::vector<std::string> all;
        for (char** entry = environ; *entry; ++entry)
            all.emplace_back(*entry);
        return all;
    };
    ::setenv("DEBUGINFOD_URLS", ("file://" + m_folder.path()).c_str(), 1);
    const std::vector<std::string> before = variables();
    for (const std::vector<std::string>& program :
         {std::vector<std::string>{"true"}, {testFile("standin/target"), "synchronize"}}) {
        warpline::record({.target = {.command = program, .environment = standInEnvironment()},
                          .output = m_path,
                          .overwrite = Overwrite::Yes,
                          .gpu = 0},
                         {.started = [](int) {}, .noticed = [](const std::string&) {}});
        EXPECT_TRUE(variables() == before) << program.front();
    }
}

TEST_F(Collecting, AnEmptyRunIsExplainedByTheDriverAsTheProgramSawIt)
{
    EXPECT_THAT(record("true", {"-e", "STAND_IN_FAULT=no-gpu", "-e", "CUDA_VISIBLE_DEVICES=5"}).err,
                HasSubstr("no GPU is visible with CUDA_VISIBLE_DEVICES=5"));
}

} // namespace
} // namespace warpline::test
