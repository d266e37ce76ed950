// Launches 1 kernel, then 10 between cudaProfilerStart and cudaProfilerStop, then 100, then 1,000 between them again.
// The last three lots lie in NVTX ranges of three sorts.

#include "tests/programs/Checked.h"

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

__global__ void counted() {}

static void launch(int count)
{
    for (; count > 0; --count)
        counted<<<1, 1>>>();
}

int main()
{
    launch(1);
    check(cudaProfilerStart());
    nvtxRangePushA("across the stop");
    launch(10);
    check(cudaProfilerStop());
    nvtxRangePop();
    const nvtxRangeId_t started = nvtxRangeStartA("started");
    launch(100);
    nvtxRangeEnd(started);
    check(cudaProfilerStart());
    nvtxDomainHandle_t domain = nvtxDomainCreateA("own");
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    nvtxDomainRangePushEx(domain, &attributes);
    launch(1000);
    nvtxDomainRangePop(domain);
    check(cudaDeviceSynchronize());
    check(cudaProfilerStop());
}
