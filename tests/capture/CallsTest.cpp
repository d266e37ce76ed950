#include "capture/collector/CallLog.h"
#include "capture/collector/CallTable.h"
#include "capture/collector/RangeTrigger.h"

#include <cupti_nvtx_cbid.h>
#include <gmock/gmock.h>

#include <thread>

namespace warpline::test {
namespace {

using namespace testing;

void makeCall(CallLog::Lane& lane, std::uint32_t correlation, std::string_view stack = {})
{
    lane.log(lane.enter({.start = 1, .correlation = correlation}), stack);
    LoggedCall& call = *lane.leave(0, correlation);
    call.end = 2;
    lane.log(call);
}

TEST(CallLog, GivesEachThreadsCallsOnceAndInOrderWhileTheyAreMade)
{
    constexpr std::uint32_t calls = 20'000;
    CallLog log;
    std::map<std::uint32_t, std::uint32_t> counts;
    const auto read = [&] {
        log.read([&](std::uint32_t thread, const LoggedCall& call, std::string_view stack) {
            ASSERT_EQ(call.correlation, ++counts[thread]);
            ASSERT_EQ(stack.size(), call.correlation % 5000 == 0 ? 50'000 : 0);
        });
    };
    std::atomic<int> running = 4;
    std::vector<std::jthread> threads(4);
    std::ranges::generate(threads, [&] {
        return std::jthread([&] {
            for (std::uint32_t call = 1; call <= calls; ++call)
                makeCall(log.lane(), call, std::string(call % 5000 == 0 ? 50'000 : 0, 's'));
            --running;
        });
    });
    while (running > 0)
        read();
    threads.clear();
    read();
    EXPECT_THAT(counts, AllOf(SizeIs(4), Each(Pair(_, calls))));
    EXPECT_EQ(log.takeDropped(), 0U);
}

TEST(CallLog, KnowsWhichCallsAreOpenAndCountsWhatItHasNoRoomFor)
{
    CallLog log(1);
    CallLog::Lane& lane = log.lane();
    lane.log(lane.enter({.start = 1, .correlation = 9}), "outer");
    EXPECT_TRUE(lane.isWithin(9));
    EXPECT_EQ(lane.leave(0, 8), nullptr);
    std::uint64_t returned = 0;
    std::vector<std::string> open;
    makeCall(lane, 10);
    log.read([&](std::uint32_t, const LoggedCall&, std::string_view) { ++returned; });
    log.forEachOpen([&](std::uint32_t, const LoggedCall&, std::string_view stack) { open.emplace_back(stack); });
    EXPECT_THAT(open, ElementsAre("outer"));

    for (std::uint32_t call = 0; call < 999; ++call)
        makeCall(lane, 11 + call);
    log.read([&](std::uint32_t, const LoggedCall&, std::string_view) { ++returned; });
    EXPECT_THAT(log.takeDropped(), AllOf(Gt(0U), 1000 - returned));
}

TEST(CallTable, OnlyQueriesThatCostNothingAreLeftOut)
{
    for (const char* name : {"cudaGetDevice_v3020", "cuKernelGetName", "cudaStreamIsCapturing_ptsz_v10000",
                             "cuCtxGetCurrent", "__cudaPopCallConfiguration"})
        EXPECT_TRUE(isMereQuery(name)) << name;
    for (const char* name : {"cudaSetDevice_v3020", "cudaGetDeviceProperties_v2", "cuModuleGetFunction",
                             "cuKernelGetFunction", "cudaMemGetInfo_v3020", "cuInit"})
        EXPECT_FALSE(isMereQuery(name)) << name;
}

TEST(CallTable, KnowsTheCallsThatCanGiveAProcessAnotherGpusMemory)
{
    const auto mayReachPeer = [](const char* name) {
        return CallTable([&](CUpti_CallbackDomain, CUpti_CallbackId id) { return id == 1 ? name : nullptr; }, {})[1]
            .mayReachPeer;
    };
    for (const char* name :
         {"cudaMemcpyPeerAsync_v4000", "cudaIpcOpenMemHandle_v4010", "cuMemMap", "cudaGraphAddNode_v12020",
          "cudaDeviceGetDefaultMemPool_v11020", "cudaMemPrefetchAsync_v8000", "cuImportExternalMemory"})
        EXPECT_TRUE(mayReachPeer(name)) << name;
    for (const char* name : {"cudaMalloc_v3020", "cudaMallocAsync_v11020", "cudaMemcpyAsync_v3020", "cuGraphLaunch"})
        EXPECT_FALSE(mayReachPeer(name)) << name;
}

TEST(RangeTrigger, FollowsNestedPushesAndRangesThatCrossThreads)
{
    RangeTrigger trigger("step");
    const auto call = [&](CUpti_CallbackId id, const auto& parameter, std::uint64_t result = 0) {
        trigger.onCall(id, {nullptr, static_cast<const void*>(&parameter), &result});
        return trigger.isInside();
    };
    const auto push = [&](const char* name) { return call(CUPTI_CBID_NVTX_nvtxRangePushA, name); };
    const auto pop = [&] { return call(CUPTI_CBID_NVTX_nvtxRangePop, 0); };
    EXPECT_THAT((std::array{push("steps"), push("step"), push("inner"), pop(), pop(), pop(), pop()}),
                ElementsAre(false, true, true, true, false, false, false));
    std::jthread([&] { call(CUPTI_CBID_NVTX_nvtxRangeStartW, +L"step", 7); }).join();
    EXPECT_THAT((std::array{pop(), call(CUPTI_CBID_NVTX_nvtxRangeEnd, std::uint64_t{6}),
                            call(CUPTI_CBID_NVTX_nvtxRangeEnd, std::uint64_t{7})}),
                ElementsAre(true, true, false));
}

} // namespace
} // namespace warpline::test
