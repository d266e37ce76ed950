// Copies 4,096 bytes three times from one context to another, each on a GPU of its own if there are two.

#include "tests/programs/Checked.h"

#include <cuda.h>

#include <array>

int main()
{
    constexpr std::size_t bytes = 4096;
    int devices = 0;
    check(cuInit(0));
    check(cuDeviceGetCount(&devices));
    std::array<CUcontext, 2> contexts{};
    std::array<CUdeviceptr, 2> buffers{};
    for (int index = 0; index < 2; ++index) {
#if CUDA_VERSION >= 13000
        check(cuCtxCreate(&contexts[index], nullptr, 0, index % devices));
#else
        check(cuCtxCreate(&contexts[index], 0, index % devices));
#endif
        check(cuMemAlloc(&buffers[index], bytes));
    }
    for (int copy = 0; copy < 3; ++copy)
        check(cuMemcpyPeer(buffers[1], contexts[1], buffers[0], contexts[0], bytes));
    check(cuCtxSynchronize());
}
