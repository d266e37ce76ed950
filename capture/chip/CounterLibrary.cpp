#include "capture/chip/CounterLibrary.h"

#include "capture/OpenCupti.h"

#include <dlfcn.h>

namespace warpline {

CounterLibrary::CounterLibrary(const std::string& fallbackPath) : m_library(openCupti(fallbackPath))
{
    // CUPTI opens these by their bare names, and might get those of another release or none.
    Dl_info place{};
    if (::dladdr(find("cuptiGetResultString"), &place) == 0)
        return;
    const std::string path = place.dli_fname;
    for (const char* sibling : {"libnvperf_host.so", "libnvperf_target.so"})
        ::dlopen((path.substr(0, path.rfind('/') + 1) + sibling).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

void* CounterLibrary::find(const char* name) const
{
    void* function = ::dlsym(m_library, name);
    if (!function)
        throw Error(std::string("this CUPTI has no ") + name +
                    "; counters need the one from CUDA 12.6 update 2 or later");
    return function;
}

void CounterLibrary::check(CUptiResult result, const char* function) const
{
    if (result == CUPTI_SUCCESS)
        return;
    const char* name = nullptr;
    WARPLINE_TRY_CUPTI(*this, cuptiGetResultString, result, &name);
    throw CuptiError(result, std::string(function) + " failed with " +
                                 (name && *name != '<' ? name : "error " + std::to_string(result)));
}

} // namespace warpline
