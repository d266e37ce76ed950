// Copies of 64 B to 256 MiB, in each direction and from each kind of memory. For each pinned upload of 64 MiB or more,
// it prints the size and the median of the bytes a second that CUDA events measure.

#include "tests/programs/Checked.h"

#include <algorithm>
#include <vector>

int main()
{
    constexpr size_t most = 256 << 20;
    constexpr int repeats = 5;
    char* device = nullptr;
    char* pinned = nullptr;
    std::vector<char> pageable(most, 1);
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    check(cudaMalloc(&device, 2 * most));
    check(cudaMallocHost(&pinned, most));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    for (size_t size = 64; size <= most; size *= 2) {
        std::vector<float> milliseconds(repeats);
        for (float& taken : milliseconds) {
            // On an idle GPU, the events would time the calls between them too. No other upload is pinned, since
            // the link's speed varies from copy to copy.
            check(cudaMemcpyAsync(pinned, device, size, cudaMemcpyDeviceToHost));
            check(cudaEventRecord(start));
            check(cudaMemcpyAsync(device, pinned, size, cudaMemcpyHostToDevice));
            check(cudaEventRecord(end));
            check(cudaMemcpy(device, pageable.data(), size, cudaMemcpyHostToDevice));
            check(cudaMemcpy(device + most, device, size, cudaMemcpyDeviceToDevice));
            check(cudaDeviceSynchronize());
            check(cudaEventElapsedTime(&taken, start, end));
        }
        std::sort(milliseconds.begin(), milliseconds.end());
        if (size >= 64 << 20)
            std::printf("%zu %.0f\n", size, size / (milliseconds[repeats / 2] / 1e3));
    }
}
