// Captures a graph in which `left` and `right` follow `split`, a host node follows `right`, and `join` waits for that
// and for `left`. The host node takes 2 ms, and so sets the graph's length. It launches a clone of it ten times.

#include "tests/programs/Checked.h"

#include <unistd.h>

__global__ void split() {}
__global__ void left() {}
__global__ void right() {}
__global__ void join() {}

int main()
{
    cudaStream_t first = nullptr;
    cudaStream_t second = nullptr;
    cudaEvent_t event = nullptr;
    check(cudaStreamCreate(&first));
    check(cudaStreamCreate(&second));
    check(cudaEventCreate(&event));
    const auto follow = [&](cudaStream_t later, cudaStream_t earlier) {
        check(cudaEventRecord(event, earlier));
        check(cudaStreamWaitEvent(later, event));
    };

    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    split<<<1, 1, 0, first>>>();
    follow(second, first);
    left<<<1, 1, 0, first>>>();
    right<<<1, 1, 0, second>>>();
    check(cudaLaunchHostFunc(second, [](void*) { usleep(2000); }, nullptr));
    follow(first, second);
    join<<<1, 1, 0, first>>>();
    check(cudaStreamEndCapture(first, &graph));

    cudaGraph_t clone = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphClone(&clone, graph));
    check(cudaGraphDestroy(graph));
    check(cudaGraphInstantiate(&executable, clone));
    for (int launch = 0; launch < 10; ++launch)
        check(cudaGraphLaunch(executable, first));
    check(cudaDeviceSynchronize());
}
