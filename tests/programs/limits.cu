// Kernels that each have one limit, and are named for it. `limits graph` runs them as the nodes of a graph, and
// `limits others` launches kernels in every way that there is.

#include "tests/programs/Checked.h"

#include <string>
#include <thread>

constexpr size_t floats = 1 << 28; // Far more than any cache holds.

__global__ void memoryBound(const float4* in, float4* out)
{
    const size_t index = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    out[index] = in[index];
}

__global__ void fp64Bound(double* out, double factor)
{
    double values[4] = {1, 2, 3, threadIdx.x * 1.0};
#pragma unroll 16
    for (int step = 0; step < 2048; ++step) {
        for (double& value : values)
            value = value * factor + factor;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = values[0] + values[1] + values[2] + values[3];
}

/// Few warps fit, and each load needs the one before.
__global__ void latencyBound(const unsigned* zeros, unsigned* out)
{
    unsigned place = blockIdx.x * 9973 * 32 + threadIdx.x;
    for (int step = 0; step < 200; ++step)
        place = (place + zeros[place % floats] + 1000003 * 32) % floats; // The line that stalls.
    out[blockIdx.x * blockDim.x + threadIdx.x] = place;
}

__global__ void underFilled(float* out)
{
    float value = threadIdx.x;
    for (int step = 0; step < 100000; ++step)
        value = value * 0.5F + 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void uncoalesced(const float* in, float* out)
{
    const size_t index = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    out[index] = in[index * 32];
}

__global__ void bankConflicted(float* out)
{
    __shared__ float tile[32][32];
    tile[threadIdx.x][threadIdx.y] = threadIdx.x;
    __syncthreads();
    float sum = 0;
    for (int step = 0; step < 256; ++step)
        sum += const_cast<volatile float&>(tile[threadIdx.x][(threadIdx.y + step) % 32]);
    out[(blockIdx.x * blockDim.y + threadIdx.y) * 32 + threadIdx.x] = sum;
}

__global__ void imbalanced(float* out)
{
    float value = threadIdx.x;
    for (int step = 0; step < (blockIdx.x % 397 == 0 ? 200000 : 2000); ++step)
        value = value * 0.5F + 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

/// Its instructions tell how many steps it was given.
__global__ void counted(int* calls, int steps)
{
    for (int step = 0; step < steps; ++step)
        atomicAdd(calls, 1);
}

namespace {

void launchInEveryWay(int* calls)
{
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    counted<<<1, 1, 0, stream>>>(calls, 1);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph, 0));
    check(cudaGraphLaunch(runnable, stream));

    // Launch n takes 1000 n steps.
    counted<<<1, 1, 0, stream>>>(calls, 1000);
    const cudaLaunchConfig_t config{1, 1, 0, stream, nullptr, 0};
    check(cudaLaunchKernelEx(&config, counted, calls, 2000));
    int steps = 3000;
    void* arguments[] = {&calls, &steps};
    check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(counted), 1, 1, arguments, 0, stream));
    check(cudaDeviceSynchronize());
    std::thread([=] { counted<<<1, 1, 0, cudaStreamPerThread>>>(calls, 4000), check(cudaDeviceSynchronize()); }).join();
    check(cudaMemcpy(&steps, calls, sizeof steps, cudaMemcpyDeviceToHost));
    std::printf("%d\n", steps);
}

} // namespace

static void launchEach(float* in, float* out, cudaStream_t stream)
{
    memoryBound<<<floats / 4 / 256, 256, 0, stream>>>(reinterpret_cast<float4*>(in), reinterpret_cast<float4*>(out));
    fp64Bound<<<8192, 256, 0, stream>>>(reinterpret_cast<double*>(out), 0.5);
    latencyBound<<<8192, 32, 40 << 10, stream>>>(reinterpret_cast<unsigned*>(in), reinterpret_cast<unsigned*>(out));
    underFilled<<<40, 256, 0, stream>>>(out);
    uncoalesced<<<floats / 32 / 256, 256, 0, stream>>>(in, out);
    bankConflicted<<<1024, dim3(32, 32), 0, stream>>>(out);
    imbalanced<<<4096, 128, 0, stream>>>(out);
}

static void launchAsGraph(float* in, float* out)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    launchEach(in, out, cudaStreamPerThread);
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    for (int launch = 0; launch < 2; ++launch)
        check(cudaGraphLaunch(executable, cudaStreamPerThread));
}

int main(int argc, char** argv)
{
    float* in = nullptr;
    float* out = nullptr;
    check(cudaMalloc(&in, floats * sizeof(float)));
    check(cudaMalloc(&out, floats * sizeof(float)));
    check(cudaMemset(in, 0, floats * sizeof(float)));
    check(cudaDeviceSynchronize());
    const std::string way = argc > 1 ? argv[1] : "";
    if (way == "others")
        launchInEveryWay(reinterpret_cast<int*>(in));
    else if (way == "graph")
        launchAsGraph(in, out);
    else
        launchEach(in, out, nullptr);
    check(cudaDeviceSynchronize());
}
