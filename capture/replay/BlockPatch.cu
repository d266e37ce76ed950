// The Compute Sanitizer API has every thread of a patched kernel call these two. `stamps` is null for a launch that is
// not being timed.

#include "capture/replay/BlockStamp.h"

#include <sanitizer_patching.h>

namespace {

__device__ __forceinline__ warpline::BlockStamp& ownStamp(void* stamps)
{
    return static_cast<warpline::BlockStamp*>(
        stamps)[((blockIdx.z * 1ULL * gridDim.y + blockIdx.y) * gridDim.x) + blockIdx.x];
}

__device__ __forceinline__ unsigned long long gpuClock()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

} // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult warplineBlockEnter(void* stamps, uint64_t)
{
    if (stamps && (threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        unsigned sm;
        asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
        ownStamp(stamps).start = gpuClock();
        ownStamp(stamps).sm = sm;
    }
    return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult warplineBlockExit(void* stamps, uint64_t)
{
    // A block ends with its last thread. Of those that leave together, one speaks for all.
    unsigned lanesBelow;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanesBelow));
    if (stamps && (__activemask() & lanesBelow) == 0)
        atomicMax(&ownStamp(stamps).end, gpuClock());
    return SANITIZER_PATCH_SUCCESS;
}
