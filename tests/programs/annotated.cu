// Uses NVTX before CUDA starts, with names, a domain, a colour, a payload, and a range that is never closed.
// Then a forked child uses it too.

#include "tests/programs/Checked.h"

#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void annotated() {}

int main()
{
    nvtxRangePushA("never closed");
    nvtxNameOsThreadA(gettid(), "conductor");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    nvtxNameCudaStreamA(stream, "uploads");

    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.colorType = NVTX_COLOR_ARGB;
    attributes.color = 0xFF112233;
    attributes.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    attributes.payload.llValue = -42;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = "coloured";
    const nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxDomainRangePushEx(domain, &attributes);
    nvtxMarkA("moment");
    annotated<<<1, 1, 0, stream>>>();
    check(cudaDeviceSynchronize());
    nvtxDomainRangePop(domain);

    if (fork() == 0) {
        for (int mark = 0; mark < 50'000; ++mark)
            nvtxMarkA("in a forked child");
        _exit(0);
    }
    int status = 0;
    wait(&status);
    check(status);
}
