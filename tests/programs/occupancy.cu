// Launches kernels in many configurations, and prints for each how many blocks CUDA says fit on a multiprocessor.

#include "tests/programs/Checked.h"

#include <initializer_list>

template <int values>
__global__ void hungry(float* data)
{
    float kept[values];
    for (int index = 0; index < values; ++index)
        kept[index] = data[index];
    __syncthreads();
    for (int index = 0; index < values; ++index)
        data[index] = kept[values - 1 - index];
}

int main()
{
    float* data = nullptr;
    check(cudaMalloc(&data, 4096));
    for (const auto kernel : {hungry<2>, hungry<40>, hungry<100>}) {
        for (const int carveout : {-1, 25}) {
            check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
            for (const int threads : {32, 200, 384}) {
                for (const int shared : {0, 9000, 40000}) {
                    int blocks = 0;
                    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared));
                    kernel<<<1, threads, shared>>>(data);
                    check(cudaDeviceSynchronize());
                    std::printf("%d\n", blocks);
                }
            }
        }
    }
}
