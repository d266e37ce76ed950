// Captures a graph of a memset, three kernels and a copy, and launches it five times. Then one stream waits for
// another.

#include "tests/programs/Checked.h"

__global__ void first() {}
__global__ void second() {}

int main()
{
    char* device = nullptr;
    char* pinned = nullptr;
    cudaStream_t stream = nullptr;
    check(cudaMalloc(&device, 1 << 20));
    check(cudaMallocHost(&pinned, 1 << 20));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check(cudaMemsetAsync(device, 1, 1 << 20, stream));
    first<<<1, 1, 0, stream>>>();
    second<<<1, 1, 0, stream>>>();
    second<<<1, 1, 0, stream>>>();
    check(cudaMemcpyAsync(pinned, device, 1 << 20, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    for (int launch = 0; launch < 5; ++launch)
        check(cudaGraphLaunch(executable, stream));

    cudaEvent_t done = nullptr;
    check(cudaEventCreate(&done));
    check(cudaEventRecord(done, stream));
    check(cudaStreamWaitEvent(nullptr, done));
    check(cudaDeviceSynchronize());
}
