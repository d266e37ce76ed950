// Four threads launch 250 kernels each on the default stream. Then one launch each on the legacy stream and on a
// created one, a memset and two copies.

#include "tests/programs/Checked.h"

#include <thread>
#include <vector>

__global__ void fromThread(int* counter)
{
    atomicAdd(counter, 1);
}
__global__ void onLegacy() {}
__global__ void onCreated() {}

int main()
{
    int* counter = nullptr;
    check(cudaMalloc(&counter, 4096));
    check(cudaMemset(counter, 0, 4096));
    check(cudaDeviceSynchronize());
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 4; ++thread) {
        threads.emplace_back([=] {
            for (int launch = 0; launch < 250; ++launch)
                fromThread<<<dim3(2, 3, 4), dim3(8, 4, 2), 512>>>(counter);
            check(cudaStreamSynchronize(nullptr));
        });
    }
    for (std::thread& thread : threads)
        thread.join();

    cudaStream_t created = nullptr;
    check(cudaStreamCreate(&created));
    onLegacy<<<1, 1, 0, cudaStreamLegacy>>>();
    onCreated<<<1, 1, 0, created>>>();

    int* pinned = nullptr;
    int pageable = 0;
    check(cudaMallocHost(&pinned, 4096));
    check(cudaMemcpy(pinned, counter, 4096, cudaMemcpyDeviceToHost));
    check(cudaMemcpy(counter, &pageable, sizeof pageable, cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    std::printf("%d\n", *pinned);
    check(cudaFree(counter));
}
