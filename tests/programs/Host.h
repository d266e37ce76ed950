#pragma once

#include "tests/programs/Spin.h"

#include <chrono>
#include <thread>

constexpr long long micros = 1000;

/// Keeps the CPU busy for that long.
inline void workFor(long long nanoseconds)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(nanoseconds);
    while (std::chrono::steady_clock::now() < end) {
    }
}
