// Takes a size n, and runs two kernels five times on n floats: `add` moves 12n bytes, and `iterate` only computes.

#include "tests/programs/Checked.h"

#include <cstdlib>

__global__ void add(const float* a, const float* b, float* c, size_t n)
{
    if (const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x; i < n)
        c[i] = a[i] + b[i];
}

__global__ void iterate(float* x, size_t n)
{
    if (const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x; i < n) {
        float value = x[i];
        for (int step = 0; step < 256; ++step)
            value = fmaf(value, 0.999F, 0.5F);
        x[i] = value;
    }
}

int main(int argc, char** argv)
{
    const size_t n = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1;
    const auto blocks = static_cast<unsigned>((n + 255) / 256);
    float* data = nullptr;
    check(cudaMalloc(&data, 3 * n * sizeof(float)));
    check(cudaMemset(data, 1, 3 * n * sizeof(float)));
    for (int launch = 0; launch < 5; ++launch)
        add<<<blocks, 256>>>(data, data + n, data + 2 * n, n);
    for (int launch = 0; launch < 5; ++launch)
        iterate<<<blocks, 256>>>(data, n);
    check(cudaDeviceSynchronize());
}
