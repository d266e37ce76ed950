// The floors of cost_benchmark.py: it has CUPTI make records and callbacks, and throws them away.
//
// SUBSCRIBER_CHOICES is a list of the words that are tested below. With none, it is subscribed and idle.

#include "capture/CaptureSettings.h"
#include "capture/OpenCupti.h"
#include "capture/collector/CallTable.h"
#include "capture/collector/GraphWatcher.h"
#include "core/base/CommandLine.h"

#include <cupti.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>

#define WARPLINE_LOADED(function) reinterpret_cast<decltype(&(function))>(::dlsym(cupti, #function))

namespace {

using namespace std::chrono_literals;

constexpr std::initializer_list<CUpti_ActivityKind> workKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                                              CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

void* cupti = nullptr;

bool chooses(std::string_view word)
{
    return std::ranges::count(warpline::splitList(warpline::environmentValue("SUBSCRIBER_CHOICES"), ','), word) > 0;
}

struct Spare {
    std::size_t size = std::size_t{chooses("small-buffers") ? 64U : 1024U} << 10;
    /// About what Warpline takes to write 64 kB of records to its journal.
    std::chrono::nanoseconds decoding = chooses("decoding") ? 100us : 0us;
    std::mutex mutex;
    std::vector<std::uint8_t*> buffers;
};

Spare& spare()
{
    static auto* const instance = new Spare;
    return *instance;
}

void lend(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords)
{
    const std::scoped_lock lock(spare().mutex);
    if (spare().buffers.empty())
        spare().buffers.push_back(new std::uint8_t[spare().size]());
    *buffer = spare().buffers.back();
    spare().buffers.pop_back();
    *size = spare().size;
    *maxRecords = 0;
}

void takeBack(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
              std::size_t used)
{
    const auto end = std::chrono::steady_clock::now() + (spare().decoding * used / (64U << 10));
    while (std::chrono::steady_clock::now() < end) {
    }
    std::memset(buffer, 0, used);
    const std::scoped_lock lock(spare().mutex);
    spare().buffers.push_back(buffer);
}

void require(CUptiResult result)
{
    if (result != CUPTI_SUCCESS) {
        std::fprintf(stderr, "the minimal subscriber got error %d from CUPTI\n", result);
        std::abort();
    }
}

void enableIf(std::string_view word, std::initializer_list<CUpti_ActivityKind> kinds)
{
    for (const CUpti_ActivityKind kind : chooses(word) ? kinds : std::initializer_list<CUpti_ActivityKind>())
        require(WARPLINE_LOADED(cuptiActivityEnable)(kind));
}

std::vector<CUpti_CallbackId> callsOf(CUpti_CallbackDomain domain, bool areQueries)
{
    std::vector<CUpti_CallbackId> ids;
    for (CUpti_CallbackId id = 1; id < warpline::CallTable::idsPerApi; ++id) {
        if (const char* name = nullptr; WARPLINE_LOADED(cuptiGetCallbackName)(domain, id, &name) == CUPTI_SUCCESS &&
                                        name && warpline::isMereQuery(name) == areQueries)
            ids.push_back(id);
    }
    return ids;
}

void enableRecords()
{
    enableIf("work", workKinds);
    enableIf("peer-copies", {CUPTI_ACTIVITY_KIND_MEMCPY2});
    enableIf("whole-graphs", {CUPTI_ACTIVITY_KIND_GRAPH_TRACE});
    enableIf("overhead", {CUPTI_ACTIVITY_KIND_OVERHEAD});
    enableIf("allocations", {CUPTI_ACTIVITY_KIND_MEMORY2});
    enableIf("nvtx", {CUPTI_ACTIVITY_KIND_MARKER, CUPTI_ACTIVITY_KIND_MARKER_DATA});
    enableIf("names", {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM,
                       CUPTI_ACTIVITY_KIND_NAME});
    enableIf("call-records", {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                              CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT});
    for (const auto& [domain, function] : {std::pair(CUPTI_CB_DOMAIN_RUNTIME_API, "cuptiActivityEnableRuntimeApi"),
                                           std::pair(CUPTI_CB_DOMAIN_DRIVER_API, "cuptiActivityEnableDriverApi")}) {
        const auto enable = reinterpret_cast<CUptiResult (*)(CUpti_CallbackId, std::uint8_t)>(::dlsym(cupti, function));
        for (const CUpti_CallbackId id : callsOf(domain, true)) {
            if (enable && chooses("call-records"))
                require(enable(id, 0));
        }
    }
}

void enableCallbacks(CUpti_SubscriberHandle subscriber)
{
    const auto enable = [&](std::string_view word, CUpti_CallbackDomain domain, const auto& ids) {
        for (const CUpti_CallbackId id : chooses(word) ? std::span(ids) : std::span<const CUpti_CallbackId>())
            WARPLINE_LOADED(cuptiEnableCallback)(1, subscriber, domain, id);
    };
    enable("runtime-callbacks", CUPTI_CB_DOMAIN_RUNTIME_API, callsOf(CUPTI_CB_DOMAIN_RUNTIME_API, false));
    enable("driver-callbacks", CUPTI_CB_DOMAIN_DRIVER_API, callsOf(CUPTI_CB_DOMAIN_DRIVER_API, false));
    enable("graph-callbacks", CUPTI_CB_DOMAIN_RESOURCE,
           std::vector(warpline::GraphWatcher::callbacks.begin(), warpline::GraphWatcher::callbacks.end()));
}

} // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() // NOLINT(readability-identifier-naming)
{
    cupti = warpline::openCupti(warpline::environmentValue("WARPLINE_CUPTI"));
    CUpti_SubscriberHandle subscriber = nullptr;
    require(WARPLINE_LOADED(cuptiSubscribe)(
        &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr));
    std::uint8_t yes = 1;
    std::size_t size = sizeof yes;
    require(WARPLINE_LOADED(cuptiActivitySetAttribute)(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &yes));
    require(WARPLINE_LOADED(cuptiActivityRegisterCallbacks)(lend, takeBack));
    enableRecords();
    enableCallbacks(subscriber);
    if (chooses("triggered")) {
        std::thread([] {
            for (const auto change : {WARPLINE_LOADED(cuptiActivityEnable), WARPLINE_LOADED(cuptiActivityDisable)}) {
                std::this_thread::sleep_for(5s);
                for (const CUpti_ActivityKind kind : workKinds)
                    require(change(kind));
            }
        }).detach();
    }
    if (chooses("flushing")) {
        std::thread([flush = WARPLINE_LOADED(cuptiActivityFlushAll)] {
            while (flush(0) == CUPTI_SUCCESS)
                std::this_thread::sleep_for(100ms);
        }).detach();
    }
    return 1;
}
