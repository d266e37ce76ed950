#include "capture/OpenCupti.h"

#include "capture/CaptureSettings.h"
#include "core/model/Error.h"

#include <dlfcn.h>

namespace warpline {

void* openCupti(const std::string& fallbackPath)
{
    for (const std::string& name : cuptiLibraryNames()) {
        if (void* library = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD))
            return library;
    }
    const std::string remedy = "; install the CUDA toolkit, or set CUDA_HOME to it or WARPLINE_CUPTI to the library";
    if (fallbackPath.empty())
        throw Error("CUPTI, NVIDIA's tracing library, was not found" + remedy);
    void* library = ::dlopen(fallbackPath.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        throw Error(std::string("CUPTI cannot be loaded: ") + ::dlerror() + remedy);
    return library;
}

} // namespace warpline
