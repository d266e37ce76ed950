// Frameworks, parallel jobs and parts of runs, on a real GPU.

#include "core/query/Queries.h"
#include "tests/gpu/OnGpu.h"

namespace warpline::test {
namespace {

using namespace testing;

class Jobs : public OnGpu {
protected:
    static bool succeeds(const std::string& script) { return Child({"sh", "-c", script}).wait().status == 0; }
    static bool hasModule(const std::string& name)
    {
        return succeeds("python3 -c 'import importlib.util as u; assert u.find_spec(\"" + name + "\")'");
    }

    /// Checks that each has its launch call.
    std::size_t kernelsWith(std::string_view part) const
    {
        std::size_t count = 0;
        for (const Event& kernel : eventsOf(*m_trace, EventKind::Kernel)) {
            if (m_trace->nameOf(kernel).find(part) != std::string::npos && launchOf(*m_trace, kernel).call)
                ++count;
        }
        return count;
    }
};

class Framework : public Jobs, public WithParamInterface<std::tuple<const char*, const char*, std::size_t>> {};

TEST_P(Framework, GivesItsKnownKernels)
{
    const auto [name, kernel, count] = GetParam();
    if (!hasModule(name))
        GTEST_SKIP() << "python3 has no " << name;
    // CuPy loads no CUPTI, so unless one is named it gets that of its environment. JAX and PyTorch load theirs.
    if (std::string_view(name) != "cupy" || !std::getenv(cuptiVariable))
        expectPyTorchsCupti();
    recordWhole({"python3", testFile("frameworks.py"), name});
    EXPECT_EQ(kernelsWith(kernel), count) << PrintToString(countByName(*m_trace, EventKind::Kernel));
}

INSTANTIATE_TEST_SUITE_P(Each, Framework,
                         Values(std::tuple("jax", "sine", 23), std::tuple("cupy", "from_cupy", 29),
                                std::tuple("triton", "from_triton", 31)),
                         [](const auto& each) { return std::get<0>(each.param); });

TEST_F(Jobs, WorkersOfMultiprocessingAndTorchrunAreFollowed)
{
    if (!hasModule("torch"))
        GTEST_SKIP() << "python3 has no PyTorch";
    expectPyTorchsCupti();
    recordWhole({"python3", testFile("frameworks.py"), "pools"});
    EXPECT_EQ(kernelsWith("exp_kernel"), 18U);
    recordWhole({"python3", "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1",
                 testFile("frameworks.py"), "torch"});
    EXPECT_EQ(kernelsWith("exp_kernel"), 10U);
    EXPECT_THAT(cudaProcessesOf(*m_trace), IsSupersetOf({Field(&Process::rank, "0"), Field(&Process::rank, "1")}));
}

TEST_F(Jobs, AProgramThatUsesTorchProfilerGetsItsResultAndIsRecorded)
{
    if (!hasModule("torch"))
        GTEST_SKIP() << "python3 has no PyTorch";
    expectPyTorchsCupti();
    record({"python3", testFile("frameworks.py"), "profiler"});
    EXPECT_EQ(m_outcome.out, "8.0\n");
    EXPECT_EQ(kernelsWith("exp_kernel"), 3U) << m_outcome.err;
    EXPECT_LT(m_trace->range().end, 600 * second); // Its clock has not taken the place of CUPTI's.
    std::cout << m_outcome.err;
}

TEST_F(Jobs, EachRankOfMpirunWritesAFileAndTheyOpenTogether)
{
    if (!succeeds("mpirun --version | grep 'Open MPI'"))
        GTEST_SKIP() << "there is no Open MPI";
    std::vector<std::string> command =
        warplineCommand({"record", "-o", m_folder / "run.%q{OMPI_COMM_WORLD_RANK}.wlt", "--", testFile("threads")});
    command.insert(command.begin(), {"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4"});
    const Outcome outcome = Child(command).wait();
    ASSERT_THAT(m_folder.names(), ElementsAre("run.0.wlt", "run.1.wlt", "run.2.wlt", "run.3.wlt")) << outcome.err;
    m_trace =
        openTraces({m_folder / "run.0.wlt", m_folder / "run.1.wlt", m_folder / "run.2.wlt", m_folder / "run.3.wlt"});
    expectRecordedWith(m_trace->catalog(), chosenCupti());
    EXPECT_EQ(kernelsWith("fromThread"), 4000U);
    EXPECT_THAT(cudaProcessesOf(*m_trace).at(3),
                AllOf(Field(&Process::rank, "3"), Field(&Process::host, Not(IsEmpty()))));
    EXPECT_THAT(std::pair(outcome.status, summarize(*m_trace).warnings), Pair(0, IsEmpty()));
}

TEST_F(Jobs, OnlyTheWantedPartsOfARunAreRecorded)
{
    for (const auto& [options, kernels] :
         std::map<std::vector<std::string>, std::size_t>{{{"--profiler-api"}, 1010},
                                                         {{"--nvtx-range", "across the stop"}, 10},
                                                         {{"--nvtx-range", "started"}, 100},
                                                         {{"--nvtx-range", "registered"}, 1000}}) {
        recordWhole({testFile("gated")}, options);
        EXPECT_THAT(std::pair(kernelsWith("counted"), summarize(*m_trace).kernels), Pair(kernels, kernels))
            << options.back();
    }
    EXPECT_THAT(eventsNamed(recordWhole({testFile("gated")}, {"--nvtx-range", "started"}), "started"), SizeIs(1));

    const Trace& trace =
        record({testFile("endings"), "long"}, {"--delay", "3", "--duration", "1", "--time-limit", "6"}, 143);
    EXPECT_THAT(summarize(trace).warnings, IsEmpty());
    EXPECT_NEAR(static_cast<double>(summarize(trace).kernels), 1000, 100);
    EXPECT_GE(eventsOf(trace, EventKind::Kernel).at(0).start, 3 * second);
}

} // namespace
} // namespace warpline::test
