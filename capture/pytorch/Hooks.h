#pragma once

// What the collector and Hooks.cpp say to each other. The two are built by different compilers against different C++
// libraries, so all of it is plain data.

#include <cstddef>
#include <cstdint>

namespace warpline::hooks {

constexpr std::uint64_t mixedHash(std::uint64_t hash, std::uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ (hash >> 32);
}

struct Text {
    const char* first;
    std::size_t size;
};

enum class Scope : std::uint32_t { Operator, BackwardNode };

struct Operator {
    const void* identity; ///< Until it is left.
    const char* name;
    Scope scope;
    std::uint64_t sequence; ///< As Event::autogradSequence().
    std::uint64_t inputs;   ///< A hash of all that `shapes` and `types` would say.
    bool isDescribed;       ///< By the rest, which is JSON as PyTorch's profiler writes it, and empty without inputs.
    Text shapes;
    Text types;
    Text values;
};

/// As TensorAction.
enum class Memory : std::uint32_t { Allocate = 1, Free = 2, Reserve = 3, Release = 4, OutOfMemory = 5 };

/// All are called on the program's threads, and none throws.
struct Listener {
    bool (*isListening)();
    bool (*needsValues)(const char* name);
    /// False asks for the same call again, described. Most have been seen before, and are spared the making of text.
    bool (*enter)(const Operator* call);
    void (*leave)(const void* identity);
    /// A range may end on another thread. The result is for endRange(), which frees it, and may be null.
    void* (*beginRange)(const char* name);
    void (*endRange)(void* range);
    /// With the allocator's lock held.
    void (*memory)(Memory action, std::uint32_t device, std::uint64_t address, std::uint64_t bytes);
    void (*warn)(const char* sentence);
};

/// The one function that it exports, by that name. `listener` must last.
using Start = void (*)(const Listener* listener);
constexpr const char* startName = "warplineStartHooks";

} // namespace warpline::hooks
