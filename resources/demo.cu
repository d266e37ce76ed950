// A short CUDA program with the habits that a profiler is for. Each chapter is an NVTX range on the timeline.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr std::size_t elements = std::size_t{16} << 20;
constexpr std::size_t bytes = elements * sizeof(float);
constexpr unsigned threadsPerBlock = 256;

void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    std::fprintf(stderr, "demo: %s\n", cudaGetErrorString(result));
    std::exit(1);
}

unsigned blocksFor(std::size_t count)
{
    return static_cast<unsigned>((count + threadsPerBlock - 1) / threadsPerBlock);
}

/// An NVTX range for as long as it lives.
class Range {
public:
    explicit Range(const char* name) { nvtxRangePushA(name); }
    ~Range() { nvtxRangePop(); }
};

struct Buffers {
    std::vector<float> pageable = std::vector<float>(elements, 1.0F);
    float* pinned = nullptr;
    float* x = nullptr;
    float* y = nullptr;
    float* residual = nullptr;
    std::array<cudaStream_t, 2> streams{};
};

} // namespace

/// Memory-bound: three accesses for every two operations.
__global__ void saxpy(float a, const float* x, float* y, std::size_t count)
{
    const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
    if (i < count)
        y[i] = a * x[i] + y[i];
}

/// Compute-bound: two accesses for thousands of operations.
__global__ void logisticMap(float* y, std::size_t count, int iterations)
{
    const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
    if (i >= count)
        return;
    float value = 1.0F / (2.0F + fabsf(y[i]));
    for (int step = 0; step < iterations; ++step)
        value = 2.8F * value * (1.0F - value);
    y[i] = value;
}

/// Over long before the CPU has launched the next one.
__global__ void nudge(float* value)
{
    *value += 1.0F;
}

namespace {

void setUp(Buffers& buffers)
{
    const Range range("Set up");
    check(cudaMallocHost(&buffers.pinned, bytes));
    std::copy(buffers.pageable.begin(), buffers.pageable.end(), buffers.pinned);
    check(cudaMalloc(&buffers.x, bytes));
    check(cudaMalloc(&buffers.y, bytes));
    check(cudaMalloc(&buffers.residual, sizeof(float)));
    for (cudaStream_t& stream : buffers.streams)
        check(cudaStreamCreate(&stream));
    // Asking about a kernel loads it, which would otherwise delay its first launch.
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, saxpy));
    check(cudaFuncGetAttributes(&attributes, logisticMap));
    check(cudaFuncGetAttributes(&attributes, nudge));
    check(cudaMemset(buffers.y, 0, bytes));
    check(cudaMemset(buffers.residual, 0, sizeof(float)));
}

/// Small copies are all latency, and pageable memory never reaches the speed of pinned memory.
void copyAtManySizes(const char* name, float* host, float* device)
{
    const Range range(name);
    for (std::size_t size = 1024; size <= bytes / 4; size *= 4) {
        check(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
        check(cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost));
    }
}

/// Done well: while one stream computes, the other copies.
void overlapOnTwoStreams(Buffers& buffers)
{
    const Range range("Overlap on two streams");
    constexpr std::size_t chunks = 8;
    constexpr std::size_t count = elements / chunks;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
        const cudaStream_t stream = buffers.streams[chunk % buffers.streams.size()];
        float* host = buffers.pinned + chunk * count;
        float* x = buffers.x + chunk * count;
        check(cudaMemcpyAsync(x, host, count * sizeof(float), cudaMemcpyHostToDevice, stream));
        logisticMap<<<blocksFor(count), threadsPerBlock, 0, stream>>>(x, count, 2500);
        check(cudaMemcpyAsync(host, x, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
    }
    check(cudaDeviceSynchronize());
}

/// The GPU waits for the CPU between all of these.
void launchTinyKernels(Buffers& buffers)
{
    const Range range("Tiny launches");
    for (int launch = 0; launch < 1200; ++launch)
        nudge<<<1, 1>>>(buffers.residual);
}

void workOnTheCpu()
{
    const Range range("Prepare next step");
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(1500);
    while (std::chrono::steady_clock::now() < end) {
    }
}

/// The CPU prepares each step while the GPU runs the one before, until a 4-byte blocking copy makes it wait. The GPU
/// then stands idle for as long as the preparation takes.
float solve(Buffers& buffers)
{
    const Range range("Solve");
    float residual = 0;
    for (int step = 0; step < 24; ++step) {
        workOnTheCpu();
        for (int sweep = 0; sweep < 6; ++sweep)
            saxpy<<<blocksFor(elements), threadsPerBlock>>>(0.5F, buffers.x, buffers.y, elements);
        logisticMap<<<blocksFor(elements), threadsPerBlock>>>(buffers.y, elements, 1500);
        if (step % 2 == 1) {
            const Range reading("Read residual");
            check(cudaMemcpy(&residual, buffers.y, sizeof residual, cudaMemcpyDeviceToHost));
        }
    }
    check(cudaDeviceSynchronize());
    return residual;
}

} // namespace

int main()
{
    Buffers buffers;
    setUp(buffers);
    copyAtManySizes("Pageable copies", buffers.pageable.data(), buffers.x);
    copyAtManySizes("Pinned copies", buffers.pinned, buffers.x);
    overlapOnTwoStreams(buffers);
    launchTinyKernels(buffers);
    const float residual = solve(buffers);
    check(cudaGetLastError());
    std::printf("The demo ran: its residual is %.4f.\n", residual);

    for (const cudaStream_t stream : buffers.streams)
        check(cudaStreamDestroy(stream));
    check(cudaFree(buffers.residual));
    check(cudaFree(buffers.y));
    check(cudaFree(buffers.x));
    check(cudaFreeHost(buffers.pinned));
}
