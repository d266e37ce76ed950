// `whatif`, and `diff` of steady steps.

#include "tests/support/Sandbox.h"
#include "tests/support/Script.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <random>

namespace warpline::test {
namespace {

using namespace testing;

class Changing : public Test {
protected:
    using Kernels = std::vector<std::pair<std::string, Time>>;

    /// Fifty steps, in which each kernel takes up to `jitter` µs longer.
    std::string save(const std::string& name, const Kernels& kernels, unsigned jitter = 0,
                     const std::string& gpu = "H100")
    {
        Script script;
        script.catalog().devices.at(0).name = gpu;
        Time now = 10'000;
        for (Time step = 0, call = 0; step < 50; ++step) {
            for (const auto& [kernel, length] : kernels) {
                const Time end = now + length + static_cast<Time>(m_random() % (jitter + 1));
                script.launch(kernel, call += 5, std::exchange(now, end + 1), end);
            }
        }
        script.save(m_folder / name);
        return m_folder / name;
    }

    static std::vector<std::string> changesIn(const Outcome& outcome)
    {
        std::vector<std::string> rows;
        for (const nlohmann::json& row : nlohmann::json::parse(outcome.out))
            rows.push_back(
                fmt::format("{} {}", row.at("name").get<std::string>(), row.at("change_ns").get<Time>() / microsecond));
        return rows;
    }

    TempFolder m_folder;
    std::mt19937 m_random{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

TEST_F(Changing, WhatIfGivesOneObjectAndNamesWhatIsWrong)
{
    const std::string path = save("a.wlt", {{"solve", 800}, {"mix=2", 198}});
    const auto answer = nlohmann::json::parse(
        runWarpline({"whatif", "--faster", "^sol=2", path, "--faster=mix=2=inf", "--format=json"}).out);
    EXPECT_EQ(answer.at("step_ns"), 1'000'000);
    EXPECT_EQ(answer.at("predicted_step_ns"), 401'000);
    EXPECT_EQ(answer.at("run_ns").get<Time>() - answer.at("predicted_run_ns").get<Time>(), 50 * 599'000);
    EXPECT_EQ(answer.at("assumptions").at(1), "The GPU work (50 pieces) that matches 'mix=2' is gone.");
    for (const auto& [wrong, words] : {std::pair("solve", "as in gemm=2"),
                                       {"solve=0", "takes a number"},
                                       {"solve=nan", "takes a number"},
                                       {"(=2", "no regular expression"}})
        EXPECT_THAT(runWarpline({"whatif", path, "--faster", wrong}), FieldsAre(2, "", HasSubstr(words)));
    EXPECT_THAT(runWarpline({"whatif", path, "--faster", "other=2"}), FieldsAre(1, "", HasSubstr("matches 'other'")));
}

TEST_F(Changing, KernelsThatWereRenamedOrFusedAreMatchedByTheirPlace)
{
    const std::string before =
        save("a.wlt", {{"load", 50}, {"add", 100}, {"scale", 200}, {"solve", 500}, {"sum_v1", 70}});
    const std::string after = save("b.wlt", {{"load", 50}, {"fused", 120}, {"solve", 500}, {"sum_v2", 80}}, 0, "A100");
    const Outcome outcome = runWarpline({"diff", before, after, "--by=kernel", "--format=json"});
    EXPECT_THAT(changesIn(outcome), ElementsAre("typical step -171", "add + scale → fused -180", "sum_v1 → sum_v2 10",
                                                "load 0", "solve 0"));
    EXPECT_THAT(outcome.err, HasSubstr("different GPUs: H100 before, and A100 after"));
    EXPECT_THAT(changesIn(runWarpline({"diff", before, after, "--by=step", "--format=json"})),
                ElementsAre("typical step -171", "busy -170", "turnaround -1"));
}

TEST_F(Changing, OnlyAStepThatHasGrownByMoreThanTheBarAndItsNoiseFails)
{
    const auto guard = [&](const Kernels& later, unsigned jitter) {
        const std::string before = save(fmt::format("{}.wlt", m_random()), {{"solve", 800}, {"mix", 198}}, jitter);
        return runWarpline({"diff", before, save(fmt::format("{}.wlt", m_random()), later, jitter), "--fail-above=3"});
    };
    EXPECT_THAT(guard({{"solve", 800}, {"mix", 258}}, 10),
                FieldsAre(3, HasSubstr("mix"), HasSubstr("largest part is mix")));
    EXPECT_EQ(guard({{"solve", 820}, {"mix", 198}}, 10).status, 0);
    EXPECT_EQ(guard({{"solve", 400}, {"mix", 198}}, 10).status, 0);
    for (int pair = 0; pair < 5; ++pair)
        EXPECT_EQ(guard({{"solve", 800}, {"mix", 198}}, 4000).status, 0);
}

TEST_F(Changing, SomeLongStepsAndALastOneThatIsCutOffHideNoChange)
{
    for (const Time solve : {800, 860}) {
        Script script;
        Time now = 10'000;
        for (Time step = 0; step < 17; ++step, now += step % 3 == 0 ? 600 : 0) {
            script.launch("solve", step * 10, now, now + solve);
            if (step < 16)
                script.launch("mix", (step * 10) + 5, now + solve, now + solve + 200);
            now += solve + 200;
        }
        script.save(m_folder / std::to_string(solve));
    }
    const Outcome outcome =
        runWarpline({"diff", m_folder / "800", m_folder / "860", "--by=kernel", "--fail-above=3", "--format=json"});
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    EXPECT_EQ(nlohmann::json::parse(outcome.out).back().at("before_calls"), 1);
}

TEST_F(Changing, StepsCannotBeComparedWithoutALoop)
{
    Sketch sketch;
    sketchSmallRun(sketch);
    sketch.save(m_folder / "once.wlt");
    EXPECT_THAT(runWarpline({"diff", save("a.wlt", {{"solve", 800}}), m_folder / "once.wlt", "--fail-above=3"}),
                FieldsAre(1, "", HasSubstr("the later trace has no steady steps")));
}

TEST_F(Changing, OperatorsAreComparedAndCanBeMadeFaster)
{
    const std::string path = WARPLINE_FIXTURES "/operators/transformer.wlt";
    EXPECT_THAT(changesIn(runWarpline({"diff", path, path, "--by=operator", "--format=json"})), Contains("aten::mm 0"));
    EXPECT_THAT(changesIn(runWarpline({"diff", path, path, "--by=range", "--format=json"})),
                Contains("Optimizer.step#SGD.step 0"));
    const auto stepWith = [&](const std::string& faster) {
        return nlohmann::json::parse(runWarpline({"whatif", path, "--graphs", "--faster", faster, "--format=json"}).out)
            .at("predicted_step_ns")
            .get<Time>();
    };
    EXPECT_GT(stepWith("mlp$=0.2"), stepWith("blocks.1.mlp$=0.2"));
    EXPECT_GT(stepWith("^aten::linear$=0.2"), stepWith("^aten::linear$=1"));
}

} // namespace
} // namespace warpline::test
