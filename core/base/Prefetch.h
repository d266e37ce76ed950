#pragma once

// For buffers that one core fills and others read. On a server, a cache line takes some 100 ns to change cores, and
// the processor does not ask far enough ahead by itself.

#include <cstddef>
#include <vector>

namespace warpline {

constexpr std::size_t cacheLineBytes = 64;
constexpr std::size_t prefetchedValues = 24;

/// Call it at each element that is read.
template <typename Value>
[[gnu::always_inline]] inline void prefetchAfter(const std::vector<Value>& values, std::size_t index)
{
    const std::size_t later = index + prefetchedValues;
    for (std::size_t offset = 0; offset < sizeof(Value) && later < values.size(); offset += cacheLineBytes)
        __builtin_prefetch(reinterpret_cast<const char*>(values.data() + later) + offset);
}

/// Call it at each element that is appended.
template <typename Value>
[[gnu::always_inline]] inline void prefetchRoom(const std::vector<Value>& values)
{
    const std::size_t index = values.size() + prefetchedValues;
    for (std::size_t offset = 0; offset < sizeof(Value) && index < values.capacity(); offset += cacheLineBytes)
        __builtin_prefetch(reinterpret_cast<const char*>(values.data() + index) + offset, 1);
}

} // namespace warpline
