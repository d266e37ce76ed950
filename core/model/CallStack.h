#pragma once

// A trace has one table of frames and one of stacks. The collector, which must spare the target, writes a stack as one
// string: a line for each frame, with its fields between tabs. Frames come innermost first.

#include "core/model/Event.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// What is not known is empty or zero.
struct StackFrame {
    static constexpr std::string_view python = "Python";

    std::string function;
    std::string file;
    std::uint32_t line = 0;
    std::string library;       ///< The path of a program or shared object, or `python`.
    std::uint64_t address = 0; ///< Within the call instruction, as the library was linked.
    std::string buildId;       ///< The library's, in hexadecimal, until the frame is resolved.

    bool operator==(const StackFrame&) const = default;
};

/// A StackFrame as a trace stores it.
struct FrameEntry {
    StringId function = 0;
    StringId file = 0;
    std::uint32_t line = 0;
    StringId library = 0;
    std::uint64_t address = 0;

    auto operator<=>(const FrameEntry&) const = default;
};

/// Stacks that begin alike share the entries of their outer frames.
struct StackEntry {
    std::uint32_t frame = 0;
    StackId caller = 0; ///< Always an earlier entry.

    auto operator<=>(const StackEntry&) const = default;
};

/// Whether it is of the driver, the runtime, one of NVIDIA's libraries, or the profiler.
bool isOfCuda(const StackFrame& frame);

void appendFrame(std::string& stack, const StackFrame& frame);
std::vector<StackFrame> framesOf(std::string_view stack);

/// "solver.cu:88", or else "solve (libsolver.so)", or else "libsolver.so+0x1a2b".
std::string placeOf(const StackFrame& frame);

/// The place of the first frame that is not CUDA's or a Python framework's, or else of the first. Empty without any.
std::string callSiteOf(std::vector<StackFrame> frames);
/// Leaves out the innermost frames as far as they are CUDA's own, unless all are.
void dropCudaFrames(std::vector<StackFrame>& frames);

} // namespace warpline
