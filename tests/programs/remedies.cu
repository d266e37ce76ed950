// `remedies FAULT [fixed]` runs a loop that has a fault, or the same without it, and prints its nanoseconds.
// FAULT is blocking, pageable or allocation. `remedies pipelined` has none.

#include "tests/programs/Checked.h"
#include "tests/programs/Host.h"

#include <functional>
#include <string>
#include <vector>

namespace {

constexpr int blocks = 256;
constexpr std::size_t bytes = 32 << 20;

void timeLoop(const std::function<void(int)>& step)
{
    constexpr int steps = 200;
    spin<<<blocks, 32>>>(1);
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int each = 0; each < steps; ++each)
        step(each);
    spin<<<blocks, 32>>>(1);
    check(cudaDeviceSynchronize());
    std::printf("%.0f\n", std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
}

} // namespace

int main(int argc, char** argv)
{
    const std::string fault = argc > 1 ? argv[1] : "";
    const bool isFixed = argc > 2;
    char* device = nullptr;
    char* pinned = nullptr;
    std::vector<char> pageable(bytes, 1);
    check(cudaMalloc(&device, bytes));
    check(cudaMallocHost(&pinned, bytes));

    if (fault == "blocking") {
        timeLoop([&](int step) {
            spin<<<blocks, 32>>>(2000 * micros);
            check(isFixed ? cudaMemcpyAsync(pinned + (4 * step), device, 4, cudaMemcpyDeviceToHost)
                          : cudaMemcpy(pageable.data(), device, 4, cudaMemcpyDeviceToHost));
            workFor(1000 * micros);
        });
    } else if (fault == "pageable") {
        timeLoop([&](int /*step*/) {
            check(cudaMemcpyAsync(device, isFixed ? pinned : pageable.data(), bytes, cudaMemcpyHostToDevice));
            spin<<<blocks, 32>>>(1000 * micros);
        });
    } else if (fault == "allocation") {
        timeLoop([&](int /*step*/) {
            void* scratch = nullptr;
            if (!isFixed)
                check(cudaMalloc(&scratch, 8 * bytes));
            spin<<<blocks, 32>>>(1000 * micros);
            if (!isFixed)
                check(cudaFree(scratch));
        });
    } else {
        cudaStream_t streams[2] = {};
        for (cudaStream_t& stream : streams)
            check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        timeLoop([&](int step) {
            const std::size_t half = (step % 2) * bytes / 2;
            check(cudaMemcpyAsync(device + half, pinned + half, bytes / 2, cudaMemcpyHostToDevice, streams[step % 2]));
            spin<<<blocks, 32, 0, streams[step % 2]>>>(1000 * micros);
        });
    }
}
