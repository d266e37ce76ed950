// Kernels whose DRAM traffic is known: each thread of `add` moves 48 bytes, and each of `scale` 32. They follow one
// another directly, and after a pause. It goes on for the seconds that are given, and after each prints the kB that it
// and its parent hold.

#include "tests/programs/Checked.h"
#include "tests/programs/Host.h"

#include <unistd.h>

#include <fstream>
#include <string>

__global__ void add(const float4* a, const float4* b, float4* c)
{
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    const float4 x = a[i];
    const float4 y = b[i];
    c[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

__global__ void scale(const float4* a, float4* c)
{
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    const float4 x = a[i];
    c[i] = {2 * x.x, 2 * x.y, 2 * x.z, 2 * x.w};
}

__global__ void compute(float* x)
{
    float value = threadIdx.x;
    for (int step = 0; step < 60'000; ++step)
        value = fmaf(value, 0.999F, 0.5F);
    x[threadIdx.x] = value;
}

long residentOf(int pid)
{
    long all = 0;
    long resident = 0;
    std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> all >> resident;
    return resident * (::getpagesize() / 1024);
}

int main(int argc, char** argv)
{
    using Clock = std::chrono::steady_clock;
    constexpr size_t most = size_t{1} << 26;
    constexpr size_t copied = 32 << 20;
    float4* data = nullptr;
    char* pinned = nullptr;
    check(cudaMalloc(&data, 4 * most * sizeof(float4)));
    check(cudaMallocHost(&pinned, copied));
    check(cudaMemset(data, 1, 4 * most * sizeof(float4)));
    const auto round = [&] {
        for (const unsigned blocks : {262'144U, 98'304U, 65'536U, 16'384U, 4096U}) {
            add<<<blocks, 256>>>(data, data + most, data + 2 * most);
            scale<<<std::min(blocks * 3 / 2, 262'144U), 256>>>(data + most, data + 3 * most);
            compute<<<264, 256>>>(reinterpret_cast<float*>(data));
            add<<<blocks, 256>>>(data, data + most, data + 2 * most);
            check(cudaDeviceSynchronize());
            workFor(330 * micros);
        }
        check(cudaMemcpy(data, pinned, copied, cudaMemcpyHostToDevice));
        check(cudaMemcpy(pinned, data, copied, cudaMemcpyDeviceToHost));
        scale<<<262'144, 256>>>(data + most, data + 3 * most);
    };
    for (int repeat = 0; repeat < 5; ++repeat)
        round();
    for (int second = argc > 1 ? std::stoi(argv[1]) : 0; second > 0; --second) {
        for (const Clock::time_point end = Clock::now() + std::chrono::seconds(1); Clock::now() < end;)
            round();
        std::printf("%ld %ld\n", residentOf(::getpid()), residentOf(::getppid()));
    }
    check(cudaDeviceSynchronize());
}
