#pragma once

/// Runs for about that long, and then ends.
__device__ inline void spinFor(long long nanoseconds)
{
    const auto now = [] {
        long long time = 0;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
        return time;
    };
    for (const long long start = now(); now() - start < nanoseconds;) {
    }
}

__global__ void spin(long long nanoseconds)
{
    spinFor(nanoseconds);
}
