// A stand-in for the CUDA driver and CUPTI in one library, so that the real collector can run without a GPU. It makes
// up one device, and a call and a kernel for each standInLaunch().
//
// STAND_IN_FAULT=no-gpu or =subscribed makes it fail in that way; Counters.cpp has more.

#include "tests/standin/StandIn.h"

#include <cupti.h>
#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <mutex>
#include <set>
#include <string_view>

namespace {

struct State {
    std::recursive_mutex mutex;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::set<CUpti_ActivityKind> enabled;
    CUpti_CallbackFunc callback = nullptr;
    void* callbackData = nullptr;
    std::set<CUpti_CallbackId> watchedCalls;
    bool watchesContexts = false;
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
    std::uint32_t correlation = 0;
};

State& state()
{
    static auto* const instance = new State; // Outlives the collector's exit handler.
    return *instance;
}

/// Every record takes this much room.
constexpr std::size_t stride = 512;

void announce(CUpti_CallbackId id, CUpti_CallbackData data)
{
    for (const CUpti_ApiCallbackSite site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
        data.callbackSite = site;
        if (state().watchedCalls.contains(id))
            state().callback(state().callbackData, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    }
}

void deliver()
{
    State& all = state();
    const std::scoped_lock lock(all.mutex);
    if (all.buffer)
        all.complete(nullptr, 0, all.buffer, all.size, all.used);
    all.buffer = nullptr;
    all.used = 0;
}

void emit(const auto& record)
{
    static_assert(sizeof record <= stride);
    State& all = state();
    const std::scoped_lock lock(all.mutex);
    if (!all.enabled.contains(record.kind))
        return;
    if (all.used + stride > all.size)
        deliver();
    if (std::size_t maxRecords = 0; !all.buffer)
        all.request(&all.buffer, &all.size, &maxRecords);
    std::memcpy(all.buffer + all.used, &record, sizeof record);
    all.used += stride;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" {

bool standInHasFault(const char* fault)
{
    const char* chosen = std::getenv("STAND_IN_FAULT");
    return chosen && std::string_view(fault) == chosen;
}

unsigned standInCalls()
{
    return state().correlation;
}

void standInLaunch(const char* name, unsigned blocks)
{
    const auto now = static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    const std::uint32_t correlation = ++state().correlation;
    CUresult result = CUDA_SUCCESS;
    const cuLaunchKernel_params launch{nullptr, blocks, 1, 1, 32, 1, 1};
    announce(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, {.functionName = "cuLaunchKernel",
                                                      .functionParams = &launch,
                                                      .functionReturnValue = &result,
                                                      .symbolName = name,
                                                      .correlationId = correlation});
    emit(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               .start = now + 20,
                               .end = now + 50,
                               .contextId = 1,
                               .streamId = 7,
                               .gridX = static_cast<std::int32_t>(blocks),
                               .gridY = 1,
                               .gridZ = 1,
                               .blockX = 32,
                               .blockY = 1,
                               .blockZ = 1,
                               .correlationId = correlation,
                               .name = name});
    emit(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_RUNTIME, 1, now, now + 10, 0, static_cast<std::uint32_t>(::gettid()),
                           correlation, 0});
}

void standInSynchronize()
{
    constexpr CUpti_CallbackId id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize;
    const auto now = static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    const std::uint32_t correlation = ++state().correlation;
    announce(id, {.correlationId = correlation});
    emit(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_DRIVER, id, now, now + 10, 0, static_cast<std::uint32_t>(::gettid()),
                           correlation, 0});
}

void standInProfiler(bool starts)
{
    announce(starts ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop,
             {.functionName = starts ? "cuProfilerStart" : "cuProfilerStop"});
}

CUresult cuInit(unsigned /*flags*/)
{
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    if (void* library = path ? ::dlopen(path, RTLD_NOW) : nullptr)
        reinterpret_cast<int (*)()>(::dlsym(library, "InitializeInjection"))();
    if (standInHasFault("no-gpu"))
        return CUDA_ERROR_NO_DEVICE;
    emit(CUpti_ActivityDevice4{.kind = CUPTI_ACTIVITY_KIND_DEVICE, .name = "Stand-in", .isCudaVisible = 1});
    if (const CUpti_ResourceData context{}; state().watchesContexts)
        state().callback(state().callbackData, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version)
{
    *version = 13000;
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
    *version = 130001;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text)
{
    *text = "a stand-in's error";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* data)
{
    state().callback = callback;
    state().callbackData = data;
    return standInHasFault("subscribed") ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        state().watchedCalls.insert(id);
    state().watchesContexts |= domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id, const char** name)
{
    *name = id == CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize ? "cuCtxSynchronize" : "cudaLaunchKernel_v7000";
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

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    const std::scoped_lock lock(state().mutex);
    state().enabled.erase(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/)
{
    deliver();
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
