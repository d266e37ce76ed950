// Launches 1 kernel, then 10 between cudaProfilerStart and cudaProfilerStop, then 100, then 1,000 between them again.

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
    launch(100);
    check(cudaProfilerStart());
    launch(1000);
    check(cudaDeviceSynchronize());
    check(cudaProfilerStop());
}
