// Prints, in nanoseconds, what CUDA events measure for kernels of 1.5 to 48 ms.

#include "tests/programs/Checked.h"
#include "tests/programs/Spin.h"

/// Keeps the GPU busy while the CPU queues the events, so that they time the kernel and not its launch.
__global__ void leadIn()
{
    for (const long long start = clock64(); clock64() - start < 2'000'000;) {
    }
}

int main()
{
    cudaEvent_t before = nullptr;
    cudaEvent_t after = nullptr;
    cudaFuncAttributes attributes{};
    check(cudaEventCreate(&before));
    check(cudaEventCreate(&after));
    check(cudaFuncGetAttributes(&attributes, spin));
    for (long long nanoseconds = 1'500'000; nanoseconds < 50'000'000; nanoseconds *= 2) {
        leadIn<<<1, 1>>>();
        check(cudaEventRecord(before));
        spin<<<1, 1>>>(nanoseconds);
        check(cudaEventRecord(after));
        check(cudaEventSynchronize(after));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, before, after));
        std::printf("%.0f\n", milliseconds * 1e6);
    }
}
