#include "core/model/CallStack.h"

#include "core/base/Matching.h"
#include "core/model/Names.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace warpline {
namespace {

std::string_view takeUntil(std::string_view& rest, char separator)
{
    const std::string_view first = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(first.size() + 1, rest.size()));
    return first;
}

std::string hexadecimal(std::uint64_t number)
{
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

bool isOfFramework(const StackFrame& frame)
{
    return frame.library == StackFrame::python &&
           containsAny(frame.file, {"-packages/torch/", "-packages/cupy", "-packages/jax", "-packages/triton/",
                                    "-packages/numba", "-packages/tensorflow/", "-packages/pycuda/"});
}

} // namespace

bool isOfCuda(const StackFrame& frame)
{
    return beginsWithAny(fileNameOf(frame.library),
                         {"libcuda.", "libcudart", "libcupti", "libcublas", "libcudnn", "libcufft", "libcurand",
                          "libcusolver", "libcusparse", "libcutensor", "libnccl", "libnpp", "libnvjpeg",
                          "libwarpline-"}) ||
           containsAny(frame.library, {"/warpline/operators/"}) ||
           beginsWithAny(frame.function,
                         {"libcudart_static", "__cuda", "cudart::", "__device_stub_", "__wrapper__device_stub_"}) ||
           containsAny(frame.file, {"/cuda_runtime.h", "/thrust/", "/cub/", "/include/cuda/", "/cccl/", ".stub.c"});
}

void appendFrame(std::string& stack, const StackFrame& frame)
{
    for (const std::string& field : {frame.function, frame.file, std::to_string(frame.line), frame.library}) {
        std::ranges::replace_copy_if(
            field, std::back_inserter(stack), [](char each) { return each == '\t' || each == '\n'; }, ' ');
        stack += '\t';
    }
    stack += hexadecimal(frame.address) + (frame.buildId.empty() ? "" : '\t' + frame.buildId) + '\n';
}

std::vector<StackFrame> framesOf(std::string_view stack)
{
    std::vector<StackFrame> frames;
    while (!stack.empty()) {
        std::string_view fields = takeUntil(stack, '\n');
        StackFrame& frame = frames.emplace_back();
        frame.function = takeUntil(fields, '\t');
        frame.file = takeUntil(fields, '\t');
        const std::string_view line = takeUntil(fields, '\t');
        std::from_chars(line.begin(), line.end(), frame.line);
        frame.library = takeUntil(fields, '\t');
        const std::string_view address = takeUntil(fields, '\t');
        std::from_chars(address.begin(), address.end(), frame.address, 16);
        frame.buildId = takeUntil(fields, '\t');
    }
    return frames;
}

std::string placeOf(const StackFrame& frame)
{
    const std::string library(fileNameOf(frame.library));
    if (!frame.file.empty() && frame.line > 0)
        return std::string(fileNameOf(frame.file)) + ":" + std::to_string(frame.line);
    if (!frame.function.empty())
        return std::string(bareName(frame.function)) + " (" + library + ")";
    return frame.address == 0 ? library : library + "+0x" + hexadecimal(frame.address);
}

void dropCudaFrames(std::vector<StackFrame>& frames)
{
    auto first = std::ranges::find_if_not(frames, isOfCuda);
    // For `kernel<<<…>>>()`, nvcc writes a host function of the kernel's name, which calls the stub.
    if (first != frames.begin() && first != frames.end() &&
        containsAny(std::prev(first)->function, {"__device_stub_"}) &&
        containsAny(std::prev(first)->function, {bareName(first->function)}) && !first->function.empty())
        first = std::find_if_not(first + 1, frames.end(), isOfCuda);
    if (first != frames.end())
        frames.erase(frames.begin(), first);
}

std::string callSiteOf(std::vector<StackFrame> frames)
{
    dropCudaFrames(frames);
    const auto own = std::ranges::find_if_not(frames, isOfFramework);
    return frames.empty() ? "" : placeOf(own == frames.end() ? frames.front() : *own);
}

} // namespace warpline
