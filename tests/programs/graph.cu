// Captures a graph of a memset, three kernels and a copy, and launches it five times. Then one stream waits for
// another. It asks about peer access while "capturing" or "launching", if its argument is one of these.

#include "tests/programs/Checked.h"

#include <string_view>

__global__ void first() {}
__global__ void second() {}

int main(int argc, char** argv)
{
    const auto askAboutPeers = [&](std::string_view moment) {
        if (int canAccess = 0; argc > 1 && argv[1] == moment)
            check(cudaDeviceCanAccessPeer(&canAccess, 0, 0));
    };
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
    askAboutPeers("capturing");
    second<<<1, 1, 0, stream>>>();
    second<<<1, 1, 0, stream>>>();
    check(cudaMemcpyAsync(pinned, device, 1 << 20, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    for (int launch = 0; launch < 5; ++launch) {
        check(cudaGraphLaunch(executable, stream));
        askAboutPeers("launching");
    }

    cudaEvent_t done = nullptr;
    check(cudaEventCreate(&done));
    check(cudaEventRecord(done, stream));
    check(cudaStreamWaitEvent(nullptr, done));
    check(cudaDeviceSynchronize());
}
