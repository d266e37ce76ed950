// Loops and steps, found in made-up runs whose true steps are known.

#include "core/analysis/steps/StepRange.h"
#include "core/analysis/steps/StepTimes.h"
#include "core/derive/Passes.h"
#include "core/import/OpenTrace.h"
#include "core/present/Summary.h"
#include "core/present/steps/StepDetails.h"
#include "tests/support/Script.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace warpline::test {
namespace {

using namespace testing;

/// Kernels of 100 µs, one after another with a gap of 10 µs.
class Rounds {
public:
    Script script;
    Time now = 0;

    void run(std::string_view name, Time length = 100)
    {
        script.launch(name, now, now + 10, now + 10 + length);
        now += 10 + length;
    }

    void runAll(std::initializer_list<std::string_view> names, int times = 1)
    {
        for (int round = 0; round < times; ++round) {
            for (const std::string_view name : names)
                run(name);
        }
    }

    void marked(const std::string& name, const std::function<void()>& body)
    {
        const Time start = now;
        body();
        script.range(name, Script::micros(start, now));
    }
};

/// Of the main loop.
std::vector<Step> mainStepsOf(const Trace& trace)
{
    std::vector<Step> steps;
    if (const Loop* loop = RunPhases(trace).main().loop) {
        forEachStep(trace, *loop, [&](const Event& bar) {
            steps.push_back(stepOf(trace, bar));
            return true;
        });
    }
    return steps;
}

std::vector<std::uint64_t> kernelsByStep(const TracePointer& trace)
{
    std::vector<std::uint64_t> counts;
    for (const Step& step : mainStepsOf(*trace))
        counts.push_back(step.kernels);
    return counts;
}

auto areSteps(std::size_t count, std::uint64_t kernels)
{
    return AllOf(SizeIs(count), Each(kernels));
}

TEST(Steps, NeedFiveRoundsAndTileTheirLoop)
{
    for (const int rounds : {4, 5, 50}) {
        Rounds run;
        run.runAll({"fill", "scale"});
        run.runAll({"flux", "update", "norm"}, rounds);
        run.run("check");
        const TracePointer trace = run.script.finish();
        EXPECT_THAT(kernelsByStep(trace), areSteps(rounds < 5 ? 0U : static_cast<std::size_t>(rounds), 3));
        Time end = 220 * microsecond;
        for (const Step& step : mainStepsOf(*trace)) {
            EXPECT_THAT(std::tuple(step.range.start, step.range.duration(), step.busy),
                        FieldsAre(std::exchange(end, step.range.end), 330 * microsecond, 300 * microsecond));
        }
    }
}

TEST(Steps, AreTheOutermostLoopAndNotItsLayers)
{
    Rounds run;
    for (int step = 0; step < 8; ++step) {
        run.run("embed");
        run.runAll({"attention", "mlp"}, 12);
        run.run("loss");
    }
    EXPECT_THAT(kernelsByStep(run.script.finish()), areSteps(8, 26));
}

TEST(Steps, AreFoundWhereNoKernelComesJustOnce)
{
    Rounds run;
    run.runAll({"gemm", "add", "gemm", "gemm", "add", "add", "add"}, 20);
    EXPECT_THAT(kernelsByStep(run.script.finish()), AllOf(SizeIs(AllOf(Ge(19U), Le(20U))), Each(7U)));
}

TEST(Steps, GoOnThroughAnEvaluationWhichIsAnOutlierThatSaysWhy)
{
    Rounds run;
    for (int step = 0; step < 40; ++step) {
        run.runAll({"forward", "backward", "update"});
        if (step == 17)
            run.run("accuracy", 900);
        if (step == 30)
            run.now += 5000;
    }
    const TracePointer trace = run.script.finish();
    std::vector<Step> steps = mainStepsOf(*trace);
    ASSERT_EQ(steps.size(), 40U);
    std::erase_if(steps, [](const Step& step) { return !step.isOutlier; });
    ASSERT_THAT(steps, ElementsAre(Field(&Step::number, 17U), Field(&Step::number, 31U)));
    StepExplainer explainer(*trace, loopsOf(*trace).at(0));
    EXPECT_EQ(explainer.whyLonger(steps[0]), "900.0 µs in accuracy, which the typical step lacks");
    EXPECT_EQ(explainer.whyLonger(steps[1]), "5.010 ms more idle (Host code)");
}

TEST(Steps, OfAJobAreNotThoseOfItsSerialReference)
{
    const auto stepsAfterReference = [](std::initializer_list<std::string_view> step) {
        Rounds run;
        run.runAll({"solve", "norm"}, 80);
        run.runAll(step, 20);
        return mainStepsOf(*run.script.finish()).size();
    };
    EXPECT_EQ(stepsAfterReference({"solveSlab", "ncclDevKernel_SendRecv"}), 20U);
    EXPECT_EQ(stepsAfterReference({"solveSlab", "exchange"}), 80U);
    EXPECT_EQ(stepsAfterReference({"ncclDevKernel_AllGather", "ncclDevKernel_SendRecv"}), 80U);
}

TEST(Steps, LeaveTuningAndSlowFirstRoundsToStartUp)
{
    Rounds run;
    for (const char* candidate : {"triton_poi_fused_a", "triton_poi_fused_b"})
        run.runAll({"clear", candidate}, 30);
    for (int step = 0; step < 20; ++step) {
        run.run("first");
        run.now += step < 2 ? 50'000 : 0;
        run.runAll({"second", "third", "fourth", "fifth"});
    }
    const TracePointer trace = run.script.finish();
    const Summary summary = summarize(*trace);
    EXPECT_THAT(summary.mainLoop, Optional(AllOf(Field(&Loop::steps, 20U), Field(&Loop::steadySteps, 18U))));
    EXPECT_EQ(summary.startUp, ((120 * 110) + (2 * 50'550)) * microsecond);
    EXPECT_TRUE(RunPhases(*trace).isStartUp(loopsOf(*trace).at(0).typical));
}

TEST(Steps, AreLaunchesOfAGraph)
{
    Script script;
    for (Time at = 0; at < 10'000; at += 1000) {
        const Event call = script.host("cudaGraphLaunch", at, at + 5);
        for (Time node = 0; node < 8; ++node)
            script.kernel("stencil", Script::micros(at + 10 + (node * 100), at + 100 + (node * 100)), call.correlation);
    }
    EXPECT_THAT(kernelsByStep(script.finish()), areSteps(10, 8));
}

TEST(Steps, AreFoundAcrossStreamsThatInterleaveDifferentlyEachTime)
{
    Script script;
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (Time at = 0; at < 30'000; at += 1000) {
        script.launch("split", at, at + 10, at + 100);
        for (std::uint32_t stream = 20; stream < 24; ++stream) {
            const Time start = at + 110 + static_cast<Time>(random() % 200);
            script.launch("part", at + stream, start, start + 150, stream);
            script.launch("edge", at + stream + 40, start + 150, start + 300, stream);
        }
        script.launch("join", at + 90, at + 700, at + 990);
    }
    EXPECT_THAT(kernelsByStep(script.finish()), areSteps(30, 10));
}

TEST(Steps, AreNotSeenInWorkThatComesAtRandom)
{
    Rounds run;
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (int index = 0; index < 5000; ++index)
        run.run("kernel" + std::to_string(random() % 40));
    EXPECT_THAT(kernelsByStep(run.script.finish()), IsEmpty());
}

TEST(Steps, OfALoopThatIsLongerThanTheSearchWindowAreOneLoop)
{
    constexpr Time rounds = 100'000;
    Sketch sketch;
    for (Time index = 0; index < 3 * rounds; ++index)
        sketch.kernel(std::array{"a", "b", "c"}.at(static_cast<std::size_t>(index % 3)),
                      {index * 10, (index * 10) + 8});
    const TracePointer trace = sketch.finish();
    EXPECT_THAT(loopsOf(*trace), ElementsAre(Field(&Loop::steps, rounds)));
    const std::vector<StepColumn> columns = stepColumnsOf(*trace, loopsOf(*trace).at(0), 200);
    ASSERT_EQ(columns.size(), 200U);
    EXPECT_THAT(std::pair(columns[7].busy, std::accumulate(columns[7].idle.begin(), columns[7].idle.end(), Time{0})),
                Pair(24, 6));
}

TEST(Steps, FollowMarksHoweverFewUnlessAskedOtherwise)
{
    Rounds run;
    for (int step = 0; step < 3; ++step) {
        run.marked("Step " + std::to_string(step), [&] {
            for (int half = 0; half < 2; ++half)
                run.marked("half", [&] { run.runAll({"a", "b"}, 2); });
        });
    }
    const TracePointer trace = run.script.finish();
    EXPECT_THAT(kernelsByStep(trace), areSteps(3, 8));
    EXPECT_THAT(kernelsByStep(withSteps(trace, {.range = "half"})), areSteps(6, 4));
    EXPECT_THAT(kernelsByStep(withSteps(trace, {.ignoresMarks = true})), areSteps(12, 2));
    EXPECT_THAT([&] { withSteps(trace, {.range = "third"}); }, ThrowsMessage<Error>(HasSubstr("'third'")));
}

TEST(Steps, LackTheLastWhereTheirMarksAreASmallPartOfThem)
{
    Rounds run;
    for (int step = 0; step < 4; ++step) {
        run.marked("load", [&] { run.run("a"); });
        run.runAll({"b", "c", "d"});
    }
    EXPECT_THAT(kernelsByStep(withSteps(run.script.finish(), {.range = "load"})), areSteps(3, 4));
}

TEST(Steps, CanBeChosenByNumberAndTheirPartHasJustTheirWork)
{
    Rounds run;
    run.run("a", 9000);
    run.run("b");
    run.runAll({"a", "b"}, 9);
    const TracePointer trace = run.script.finish();
    for (const auto& [steps, kernels] :
         {std::pair("3", 2U), {"3:5", 6U}, {"7:", 6U}, {":1", 4U}, {"8:99", 4U}, {"steady", 18U}}) {
        const TracePointer part = partOf(trace, {.steps = steps});
        EXPECT_EQ(summarize(*part).kernels, kernels) << steps;
        EXPECT_THAT(loopsOf(*part), ElementsAre(Field(&Loop::steps, kernels / 2))) << steps;
    }
    EXPECT_THAT([&] { rangeOfSteps(*trace, "10"); }, ThrowsMessage<Error>(HasSubstr("0 to 9")));
    for (const char* wrong : {"", "x", "-1", "1:2:3", "5:3", "1.5", "99999999999999999999"})
        EXPECT_THROW(checkSteps(wrong), Error) << wrong;
}

TEST(Steps, OfARecordedTrainingLoopAreItsBatches)
{
    EXPECT_THAT(kernelsByStep(openTrace(WARPLINE_FIXTURES "/recordings/train.wlt")),
                AllOf(SizeIs(60), Contains(274U).Times(59)));
}

} // namespace
} // namespace warpline::test
