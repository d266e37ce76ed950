#pragma once

// What an analysis of programs/limits.cu must show, fresh from a GPU or as a fixture.

#include "core/present/kernel/Pages.h"
#include "tests/support/Traces.h"

#include <gmock/gmock.h>

namespace warpline::test {

inline void expectVerdictsOnLimits(const Trace& trace)
{
    using testing::HasSubstr;
    const auto factsOf = [&](std::string_view kernel) {
        const std::vector<Event> launches = measuredLaunches(trace);
        return KernelFacts(
            trace, launches.at(static_cast<std::size_t>(
                       std::ranges::find_if(launches,
                                            [&](const Event& each) { return trace.nameOf(each).starts_with(kernel); }) -
                       launches.begin())));
    };
    // Limiter, multiprocessors and memory.
    for (const auto& [kernel, expected] : {std::pair("memoryBound", "memory even efficient"),
                                           {"fp64Bound", "compute even efficient"},
                                           {"latencyBound", "latency even efficient"},
                                           {"underFilled", "small-grid unused efficient"},
                                           {"uncoalesced", "memory even uncoalesced"},
                                           {"bankConflicted", "memory even bank-conflicts"},
                                           {"imbalanced", "latency imbalanced efficient"}}) {
        const KernelFacts facts = factsOf(kernel);
        EXPECT_EQ(limiterPage(facts).finding + " " + multiprocessorPage(facts).finding + " " +
                      memoryPage(facts).finding,
                  expected)
            << kernel;
    }
    EXPECT_THAT(
        limiterPage(factsOf("memoryBound")).verdict,
        testing::AnyOf(HasSubstr("(device memory)"), HasSubstr("Near the hardware limit: it keeps device memory at")));
    EXPECT_NEAR(factsOf("memoryBound")["dram_read_bytes"].value(), 1 << 30, 0.01 * (1 << 30));
    EXPECT_EQ(computePage(factsOf("fp64Bound")).finding, "double_precision_fu_utilization");
    EXPECT_EQ(std::get<RooflinePanel>(limiterPage(factsOf("fp64Bound")).panels.at(1)).precision, "FP64");
    EXPECT_EQ(factsOf("underFilled").smsUsed(), 40);
    EXPECT_THAT(memoryPage(factsOf("bankConflicted")).verdict, HasSubstr("32.0 passes"));
    const AnalysisPage stalls = latencyPage(factsOf("latencyBound"));
    EXPECT_EQ(stalls.finding, "long_scoreboard");
    EXPECT_THAT(stalls.figures.at(1).meaning, HasSubstr("The line that stalls."));
    EXPECT_THAT(occupancyPage(factsOf("latencyBound")).verdict, HasSubstr("40 KiB of shared memory"));
}

} // namespace warpline::test
