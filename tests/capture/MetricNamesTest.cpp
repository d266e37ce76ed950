// Against the real CUPTI's host API, which needs no GPU.

#include "capture/launcher/MetricNames.h"

#include "capture/chip/SampledCounters.h"
#include "capture/launcher/Machine.h"
#include "core/analysis/bandwidth/SweepRuns.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

namespace warpline::test {
namespace {

using namespace testing;

TEST(MetricNames, EachChipFromTuringToBlackwellCanCountAllButWhatItIsKnownToLack)
{
    using Names = std::set<std::string>;
    const Names notHopper{"stalled_gmma"};
    const Names blackwell{"stalled_gmma", "stalled_imc_miss", "stall_constant_memory_dependency"};
    const std::map<std::string, Names> lacking{
        {"TU104",
         {"stalled_gmma", "flops_tensor_bf16", "flops_tensor_tf32", "flops_tensor_fp64", "peak_flops_tensor_bf16",
          "peak_flops_tensor_tf32", "peak_flops_tensor_fp64"}},
        {"GA100", notHopper},
        {"GA102", notHopper},
        {"AD102", notHopper},
        {"GH100", {}},
        {"GB100", blackwell},
        {"GB202", blackwell}};
    for (const auto& [name, expected] : lacking) {
        Chip chip(findCupti().value().path, name);
        Names missing;
        Names counters;
        for (const Formula& formula : allFormulas()) {
            const auto valueOf = [&](const std::string& counter) {
                return chip.has(counter) ? std::optional<double>(counters.insert(counter).second) : std::nullopt;
            };
            if (!formula.valueFrom(valueOf))
                missing.insert(formula.metric.name);
        }
        EXPECT_EQ(missing, expected) << name;
        std::vector<std::string> together(counters.begin(), counters.end());
        EXPECT_THAT(chip.configure(together), Not(IsEmpty()));
        EXPECT_THAT(together, ElementsAreArray(counters)) << name;
    }
}

TEST(MetricNames, AreNvprofsOrOfAnyChipAndAWrongOneGetsNearOnes)
{
    const std::vector<Formula> metrics = metricsNamed({"ipc", "dram__bytes_op_read.sum", "ipc"});
    ASSERT_THAT(metrics, SizeIs(2));
    EXPECT_THAT(metrics.back().metric,
                FieldsAre("dram__bytes_op_read.sum", MetricUnit::Bytes, HasSubstr("DRAM"), false));
    EXPECT_THAT(metricsNamed({"all"}), AllOf(SizeIs(Gt(70)), Each(Field(&Formula::isNvprofs, true))));
    EXPECT_THAT(errorFrom([] { metricsNamed({"acheived_occupancy"}); }), HasSubstr("did you mean achieved_occupancy?"));
    EXPECT_THAT(errorFrom([] { metricsNamed({"dram__bytes_read"}); }), HasSubstr("did you mean dram__bytes_read.sum"));
}

TEST(MetricNames, AreListedAndSearchedForAChip)
{
    EXPECT_THAT(runWarpline({"metrics", "BANK", "conflicts", "--chip", "gh100"}),
                FieldsAre(0,
                          AllOf(HasSubstr("shared_load_bank_conflicts"),
                                HasSubstr("l1tex__data_bank_conflicts_pipe_lsu.sum"), Not(HasSubstr("dram"))),
                          ""));
    EXPECT_THAT(runWarpline({"metrics", "--chip", "H100"}), FieldsAre(1, "", HasSubstr("GH100")));
}

TEST(SampledCounters, AreAllThatEachChipHasAndCanCountAtOnce)
{
    const std::map<std::string, std::size_t> counts{{"TU104", 7}, {"GA100", 8}, {"GA102", 8}, {"AD102", 6},
                                                    {"GH100", 8}, {"GB100", 6}, {"GB202", 6}};
    for (const auto& [name, count] : counts) {
        Chip chip(findCupti().value().path, name, {}, Chip::Use::Samples);
        EXPECT_THAT(countersToSample(chip).quantities,
                    AllOf(SizeIs(count), IsSupersetOf({Sampled::DramRead, Sampled::DramWrite, Sampled::SmActivity})))
            << name;
        for (const Formula& formula : trafficMetrics())
            EXPECT_TRUE(formula.valueFrom([&](const std::string& counter) {
                return chip.has(counter) ? std::optional(1.0) : std::nullopt;
            })) << name;
    }
}

} // namespace
} // namespace warpline::test
