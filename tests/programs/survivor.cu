// Ends in the way that its argument names, with the queue full. See Survivor.h.

#include "tests/programs/Checked.h"
#include "tests/programs/Spin.h"
#include "tests/programs/Survivor.h"

__global__ void step(volatile unsigned* count)
{
    spinFor(1'000'000);
    *count = *count + 1;
}

__global__ void stuck()
{
    spinFor(6'000'000'000);
}

struct RealGpu {
    RealGpu()
    {
        check(cudaMallocHost(&count, sizeof *count));
        *count = 0;
        // Loading a kernel at its first launch would wait for the others.
        cudaFuncAttributes attributes;
        check(cudaFuncGetAttributes(&attributes, stuck));
    }

    void launch() { step<<<1, 1>>>(count); }
    void launchStuck() { stuck<<<1, 1>>>(); }
    void synchronize() { cudaDeviceSynchronize(); }
    unsigned finished() { return *static_cast<volatile unsigned*>(count); }
    void reset() { check(cudaDeviceReset()); }
    void fault()
    {
        step<<<1, 1>>>(nullptr);
        synchronize();
    }

    unsigned* count = nullptr;
};

int main(int argc, char** argv)
{
    RealGpu gpu;
    return surviveUntil(argc > 1 ? argv[1] : "", gpu);
}
