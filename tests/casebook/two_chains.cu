// A flow whose pressure and tracers are advanced side by side, in two streams that meet after each step. Its argument
// names what mending does: `tracers` are twice as fast, `pressure` is four times as fast, or it is 6% `slower`.

#include "Case.h"

constexpr int cells = 32 * threads; // Few enough for both kernels to fit on any GPU.

__device__ void iterate(float* field, int rounds)
{
    float value = field[threadIndex()];
    for (int round = 0; round < rounds; ++round)
        value = 0.5F * value + 0.25F;
    field[threadIndex()] = value;
}

__global__ void solvePressure(float* field, int rounds)
{
    iterate(field, rounds);
}

__global__ void moveTracers(float* field, int rounds)
{
    iterate(field, rounds);
}

int main(int argc, char** argv)
{
    const std::string_view change = isMended(argc, argv) ? argv[1] : "";
    const int pressureRounds = change == "pressure" ? 100'000 : (change == "slower" ? 424'000 : 400'000);
    const int tracerRounds = change == "tracers" ? 125'000 : 250'000;
    float* pressure = upload(randomValues(cells));
    float* tracers = upload(randomValues(cells));
    cudaStream_t streams[2]{};
    cudaEvent_t done[2]{};
    for (const int side : {0, 1}) {
        check(cudaStreamCreate(&streams[side]));
        check(cudaEventCreateWithFlags(&done[side], cudaEventDisableTiming));
    }
    runSteps(100, [&](int) {
        solvePressure<<<blocksFor(cells), threads, 0, streams[0]>>>(pressure, pressureRounds);
        moveTracers<<<blocksFor(cells), threads, 0, streams[1]>>>(tracers, tracerRounds);
        for (const int side : {0, 1})
            check(cudaEventRecord(done[side], streams[side]));
        for (const int side : {0, 1})
            check(cudaStreamWaitEvent(streams[side], done[1 - side]));
    });
    requireWithin(download(pressure, cells), 0, 1);
    requireWithin(download(tracers, cells), 0, 1);
}
