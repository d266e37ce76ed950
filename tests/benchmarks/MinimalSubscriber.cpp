// The floor of cost_benchmark.py: it has CUPTI make records, and throws them away.
//
// With SUBSCRIBER_RECORDS=work it asks for kernels, copies and memsets alone. Otherwise it asks for all that Warpline
// records by default, as CUPTI's activity API has it.

#include "capture/CaptureSettings.h"
#include "capture/OpenCupti.h"
#include "capture/collector/CallTable.h"

#include <cupti.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <mutex>

namespace {

constexpr std::size_t bufferSize = std::size_t{1} << 20;

struct Spare {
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
        spare().buffers.push_back(new std::uint8_t[bufferSize]());
    *buffer = spare().buffers.back();
    spare().buffers.pop_back();
    *size = bufferSize;
    *maxRecords = 0;
}

void takeBack(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t size,
              std::size_t /*used*/)
{
    std::memset(buffer, 0, size);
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

} // namespace

#define WARPLINE_LOADED(function) reinterpret_cast<decltype(&(function))>(::dlsym(cupti, #function))

extern "C" [[gnu::visibility("default")]] int InitializeInjection() // NOLINT(readability-identifier-naming)
{
    void* cupti = warpline::openCupti(warpline::environmentValue("WARPLINE_CUPTI"));
    std::uint8_t yes = 1;
    std::size_t size = sizeof yes;
    require(WARPLINE_LOADED(cuptiActivitySetAttribute)(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &yes));
    require(WARPLINE_LOADED(cuptiActivityRegisterCallbacks)(lend, takeBack));
    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
        require(WARPLINE_LOADED(cuptiActivityEnable)(kind));
    if (warpline::environmentValue("SUBSCRIBER_RECORDS") == "work")
        return 1;

    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
          CUPTI_ACTIVITY_KIND_CUDA_EVENT, CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_OVERHEAD})
        require(WARPLINE_LOADED(cuptiActivityEnable)(kind));
    for (const auto& [domain, function] : {std::pair(CUPTI_CB_DOMAIN_RUNTIME_API, "cuptiActivityEnableRuntimeApi"),
                                           std::pair(CUPTI_CB_DOMAIN_DRIVER_API, "cuptiActivityEnableDriverApi")}) {
        const auto enable = reinterpret_cast<CUptiResult (*)(CUpti_CallbackId, std::uint8_t)>(::dlsym(cupti, function));
        for (CUpti_CallbackId id = 1; enable && id < warpline::CallTable::idsPerApi; ++id) {
            if (const char* name = nullptr; WARPLINE_LOADED(cuptiGetCallbackName)(domain, id, &name) == CUPTI_SUCCESS &&
                                            name && warpline::isMereQuery(name))
                require(enable(id, 0));
        }
    }
    return 1;
}
