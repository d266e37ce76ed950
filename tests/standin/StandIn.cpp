// A stand-in for the CUDA driver and CUPTI in one library, so that the real collector can run without a GPU. It makes
// up one device with one stream. Like CUPTI, it holds back a buffer while a kernel in it has not finished,
// and makes a flush wait for a launch that is waiting for room in the queue.
//
// STAND_IN_FAULT=no-gpu or =subscribed makes it fail in that way, and =wsl, =driver-535 or =cupti-12.8 makes it like
// those; Counters.cpp has more.

#include "tests/standin/StandIn.h"

#include <cupti.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace {

struct Buffer {
    std::uint8_t* bytes = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
    std::uint64_t finishesAt = 0;
};

struct State {
    std::recursive_mutex mutex;
    std::atomic<unsigned> waitingLaunches = 0;
    std::atomic<unsigned> launchesLetIn = 0;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::set<CUpti_ActivityKind> enabled;
    std::set<std::string> kernelNames; ///< As in CUPTI, they outlive the caller's.
    CUpti_CallbackFunc callback = nullptr;
    void* callbackData = nullptr;
    std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> watched;
    std::list<Buffer> buffers;
    std::atomic<std::uint32_t> correlation = 0;
    std::deque<std::uint64_t> queue; ///< When the kernels that may be unfinished end.
    unsigned finished = 0;
    int result = 0; ///< Of every call.
    bool isCapturing = false;
    std::vector<std::pair<std::string, std::uint64_t>> graph; ///< Its kernels' names and lengths.
};

State& state()
{
    static auto* const instance = new State; // Outlives the collector's exit handler.
    return *instance;
}

/// Every record takes this much room.
constexpr std::size_t stride = 256;
constexpr std::size_t longestQueue = 1024;
constexpr CUpti_CallbackId runtimeLaunch = CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000;
constexpr CUpti_CallbackId graphLaunch = CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000;
constexpr CUpti_CallbackId openPeer = CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2;
constexpr CUpti_CallbackId runtimeQuery = CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020;

void callBack(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data)
{
    std::unique_lock lock(state().mutex);
    const CUpti_CallbackFunc callback = state().watched.contains({domain, id}) ? state().callback : nullptr;
    void* own = state().callbackData;
    lock.unlock();
    if (callback)
        callback(own, domain, id, data);
}

/// Runs `body` as a call.
void announce(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData data, const auto& body)
{
    int result = 0;
    data.functionReturnValue = &result;
    data.context = reinterpret_cast<CUcontext>(&state());
    data.callbackSite = CUPTI_API_ENTER;
    callBack(domain, id, &data);
    body();
    result = state().result;
    data.callbackSite = CUPTI_API_EXIT;
    callBack(domain, id, &data);
}

std::uint32_t nextCorrelation()
{
    return ++state().correlation;
}

std::size_t queued()
{
    State& all = state();
    const std::scoped_lock lock(all.mutex);
    for (const std::uint64_t time = standInNow(); !all.queue.empty() && all.queue.front() <= time;
         all.queue.pop_front())
        ++all.finished;
    return all.queue.size();
}

void waitUntilQueued(std::size_t most)
{
    while (queued() > most)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void deliver(bool isForced)
{
    State& all = state();
    const std::scoped_lock lock(all.mutex);
    all.buffers.remove_if([&, time = standInNow()](const Buffer& buffer) {
        if (buffer.finishesAt > time && !isForced)
            return false;
        for (std::size_t offset = 0; offset < buffer.used; offset += stride) {
            auto& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(buffer.bytes + offset);
            if (kernel.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel.end > time)
                kernel.start = kernel.end = 0;
        }
        all.complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
        return true;
    });
}

void emit(const auto& record, std::uint64_t finishesAt = 0)
{
    static_assert(sizeof record <= stride);
    State& all = state();
    const std::scoped_lock lock(all.mutex);
    if (!all.enabled.contains(record.kind))
        return;
    if (std::size_t maxRecords = 0; all.buffers.empty() || all.buffers.back().used == all.buffers.back().size) {
        Buffer& fresh = all.buffers.emplace_back();
        all.request(&fresh.bytes, &fresh.size, &maxRecords);
    }
    Buffer& buffer = all.buffers.back();
    std::memcpy(buffer.bytes + buffer.used, &record, sizeof record);
    buffer.used += stride;
    buffer.finishesAt = std::max(buffer.finishesAt, finishesAt);
}

/// A node's handle is its id, which is that of its graph and then its index. It depends on the node before it.
void announceNode(CUpti_CallbackId id, std::uint64_t graph, std::uint64_t index)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    CUpti_GraphData data{.graph = reinterpret_cast<CUgraph>(graph),
                         .node = reinterpret_cast<CUgraphNode>((graph << 32) | index),
                         .originalNode = reinterpret_cast<CUgraphNode>(((graph - 1) << 32) | index),
                         .dependency = reinterpret_cast<CUgraphNode>((graph << 32) | (index - 1)),
                         .graphExec = reinterpret_cast<CUgraphExec>(graph)};
    // NOLINTEND(performance-no-int-to-ptr)
    const CUpti_ResourceData resource{.resourceDescriptor = &data};
    callBack(CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
}

void enqueue(const char* name, unsigned blocks, std::uint64_t nanoseconds, std::uint32_t correlation,
             std::uint64_t node = 0)
{
    State& all = state();
    if (all.isCapturing) {
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, 1, all.graph.size());
        if (!all.graph.empty())
            announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 1, all.graph.size());
        all.graph.emplace_back(name, nanoseconds);
        return;
    }
    ++all.waitingLaunches;
    waitUntilQueued(longestQueue);
    --all.waitingLaunches;
    ++all.launchesLetIn;
    const std::scoped_lock lock(all.mutex);
    const std::uint64_t start = std::max(standInNow(), all.queue.empty() ? 0 : all.queue.back());
    all.queue.push_back(start + nanoseconds);
    if (node != 0 && all.enabled.contains(CUPTI_ACTIVITY_KIND_GRAPH_TRACE)) {
        if (static_cast<std::uint32_t>(node) == 0)
            emit(CUpti_ActivityGraphTrace{CUPTI_ACTIVITY_KIND_GRAPH_TRACE, correlation, start, start + nanoseconds, 0,
                                          2, 1, 7});
        return;
    }
    emit(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               .start = start,
                               .end = start + nanoseconds,
                               .contextId = 1,
                               .streamId = 7,
                               .gridX = static_cast<std::int32_t>(blocks),
                               .gridY = 1,
                               .gridZ = 1,
                               .blockX = 32,
                               .blockY = 1,
                               .blockZ = 1,
                               .correlationId = correlation,
                               .name = state().kernelNames.emplace(name).first->c_str(),
                               .graphNodeId = node,
                               .graphId = static_cast<std::uint32_t>(node >> 32)},
         start + nanoseconds);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" {

bool standInHasFault(const char* fault)
{
    const char* chosen = std::getenv("STAND_IN_FAULT");
    return chosen && std::string_view(fault) == chosen;
}

unsigned long standInNow()
{
    static const clockid_t clock = standInHasFault("wsl") ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME;
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<unsigned long>((time.tv_sec * 1'000'000'000) + time.tv_nsec);
}

unsigned standInCalls()
{
    return state().correlation;
}

void standInLaunch(const char* name, unsigned blocks, unsigned long nanoseconds)
{
    const std::uint32_t correlation = nextCorrelation();
    const cuLaunchKernel_params launch{nullptr, blocks, 1, 1, 32, 1, 1};
    announce(CUPTI_CB_DOMAIN_RUNTIME_API, runtimeLaunch, {.symbolName = name, .correlationId = correlation}, [&] {
        announce(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                 {.functionName = "cuLaunchKernel",
                  .functionParams = &launch,
                  .symbolName = name,
                  .correlationId = correlation},
                 [&] { enqueue(name, blocks, nanoseconds, correlation); });
    });
}

void standInCapture(bool begins)
{
    state().isCapturing = begins;
    if (begins)
        return;
    for (std::size_t index = 0; index < state().graph.size(); ++index) {
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATE_STARTING, 2, index);
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, 2, index);
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, 2, index);
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, 1, index);
    }
    for (std::size_t index = 1; index < state().graph.size(); ++index)
        announceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 2, index);
    announceNode(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATE_STARTING, 2, 0);
    announceNode(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED, 2, 0);
}

void standInReplay()
{
    const std::uint32_t correlation = nextCorrelation();
    announce(CUPTI_CB_DOMAIN_RUNTIME_API, graphLaunch, {.correlationId = correlation}, [&] {
        for (std::uint64_t node = std::uint64_t{2} << 32; const auto& [name, nanoseconds] : state().graph)
            enqueue(name.c_str(), 1, nanoseconds, correlation, node++);
    });
}

unsigned standInFinished()
{
    const std::scoped_lock lock(state().mutex);
    queued();
    return state().finished;
}

void standInSynchronize()
{
    announce(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, {.correlationId = nextCorrelation()},
             [] { waitUntilQueued(0); });
}

void standInQuery()
{
    announce(CUPTI_CB_DOMAIN_RUNTIME_API, runtimeQuery, {.correlationId = nextCorrelation()}, [] {});
}

void standInOpenPeer()
{
    announce(CUPTI_CB_DOMAIN_DRIVER_API, openPeer, {.correlationId = nextCorrelation()}, [] {});
}

void standInPeerCopy()
{
    const std::uint64_t time = standInNow();
    emit(CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                   .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                   .start = time,
                                   .end = time + 1});
}

void standInFault()
{
    state().result = CUDA_ERROR_ILLEGAL_ADDRESS;
}

void standInReset()
{
    waitUntilQueued(0);
    deliver(true);
}

void standInProfiler(bool starts)
{
    announce(CUPTI_CB_DOMAIN_DRIVER_API,
             starts ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop,
             {.functionName = starts ? "cuProfilerStart" : "cuProfilerStop"}, [] {});
}

void standInRange(const char* name)
{
    const CUpti_NvtxData data{.functionParams = static_cast<const void*>(&name)};
    callBack(CUPTI_CB_DOMAIN_NVTX, name ? CUPTI_CBID_NVTX_nvtxRangePushA : CUPTI_CBID_NVTX_nvtxRangePop, &data);
}

CUresult cuInit(unsigned /*flags*/)
{
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    if (void* library = path ? ::dlopen(path, RTLD_NOW) : nullptr)
        reinterpret_cast<int (*)()>(::dlsym(library, "InitializeInjection"))();
    if (standInHasFault("no-gpu"))
        return CUDA_ERROR_NO_DEVICE;
    emit(CUpti_ActivityDevice4{.kind = CUPTI_ACTIVITY_KIND_DEVICE, .name = "Stand-in", .isCudaVisible = 1});
    const CUpti_ResourceData context{};
    callBack(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version)
{
    *version = standInHasFault("driver-535") ? 12020 : 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count)
{
    *count = standInHasFault("no-gpu") ? 0 : 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/)
{
    const char* usual = standInHasFault("mig") ? "Stand-in MIG 1g.10gb" : "Stand-in";
    std::string_view(standInHasFault("other-gpu") ? "Another" : usual).copy(name, static_cast<std::size_t>(size));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK ? 1024 : 0;
    *value += attribute == CU_DEVICE_ATTRIBUTE_MPS_ENABLED && standInHasFault("mps") ? 1 : 0;
    return CUDA_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version)
{
    *version = standInHasFault("cupti-12.8") ? 26 : 130001;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text)
{
    *text = "a stand-in's error";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* data)
{
    const std::scoped_lock lock(state().mutex);
    state().callbackData = data;
    return std::exchange(state().callback, callback) || standInHasFault("subscribed")
               ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
               : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id)
{
    const std::scoped_lock lock(state().mutex);
    if (enable == 0 && (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API))
        std::abort(); // The real one may give wrong correlation ids from then on.
    state().watched.emplace(domain, id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name)
{
    *name = nullptr;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && (id == runtimeLaunch || id == runtimeQuery))
        *name = id == runtimeLaunch ? "cudaLaunchKernel_v7000" : "cudaGetDevice_v3020";
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id == graphLaunch)
        *name = "cudaGraphLaunch_v10000";
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        (id == CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize || id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel))
        *name = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? "cuLaunchKernel" : "cuCtxSynchronize";
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id == openPeer)
        *name = "cuIpcOpenMemHandle_v2";
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* id)
{
    *id = reinterpret_cast<std::uintptr_t>(node);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time)
{
    *time = standInNow();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    state().request = request;
    state().complete = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    const std::scoped_lock lock(state().mutex);
    state().enabled.insert(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind)
{
    cuptiActivityEnable(kind);
    if (kind == CUPTI_ACTIVITY_KIND_DEVICE)
        emit(CUpti_ActivityDevice4{.kind = CUPTI_ACTIVITY_KIND_DEVICE, .name = "Stand-in", .isCudaVisible = 1});
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize()
{
    const std::scoped_lock lock(state().mutex);
    if (state().correlation != 0) // The real one is not safe once it has traced a program.
        std::abort();
    state().callback = nullptr;
    return CUPTI_SUCCESS;
}

bool standInIsTracing()
{
    const std::scoped_lock lock(state().mutex);
    return state().enabled.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && standInHasFault("cupti-12.8"))
        std::abort(); // The real one may deadlock.
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && standInHasFault("slow-to-disable"))
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const std::scoped_lock lock(state().mutex);
    state().enabled.erase(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags)
{
    for (const unsigned before = state().launchesLetIn; state().waitingLaunches > 0 && state().launchesLetIn == before;)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    deliver(flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used, CUpti_Activity** record)
{
    std::uint8_t* next = *record ? reinterpret_cast<std::uint8_t*>(*record) + stride : buffer;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

/// The linker gives this the names of the functions that need only succeed.
CUptiResult standInSucceed()
{
    return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
