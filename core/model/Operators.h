#pragma once

// How the operators of frameworks are stored, by the collector and the importers alike.
//
// An operator has the arguments "shapes" and "dtypes", with an entry for each input, and where the work cannot be told
// without them "values". It has a stack if Python called it. A module is a frame of that stack.

#include "core/base/Matching.h"
#include "core/model/CallStack.h"

#include <optional>

namespace warpline {

// The names of the tracks that hold operators, Python's functions, `record_function`'s ranges and XLA's.
constexpr std::string_view operatorTrackName = "Operators";
constexpr std::string_view pythonTrackName = "Python";
constexpr std::string_view annotationDomain = "annotations";
constexpr std::string_view xlaDomain = "TSL";

/// A module's whole path follows. A name without a dot goes on from the module around it.
constexpr std::string_view moduleFramePrefix = "nn.Module: ";

/// Strides, padding and masks are worth keeping. Other operators' numbers would make each call distinct.
inline bool needsValues(std::string_view name)
{
    return beginsWithAny(name, {"aten::convolution", "aten::_scaled_dot_product_"});
}

/// The name of one of PyTorch's NVTX ranges, without the numbers that it adds to each.
inline std::string_view withoutCounters(std::string_view range)
{
    return range.substr(0, std::min(range.find(", seq = "), range.find(", op_id = ")));
}

enum class TrainingPass : std::uint8_t { None, Forward, Backward, Optimizer };

/// In reports; empty for None.
std::string_view keyOf(TrainingPass pass);

/// Stored as a subtype. An allocation at address 0 is all that was there before the recording began.
enum class TensorAction : std::uint32_t {
    Unknown = 0,
    Allocate = 1,
    Free = 2,
    Reserve = 3,
    Release = 4,
    OutOfMemory = 5
};

std::string_view nameOf(TensorAction action);

/// What the name of one of XLA's ranges says.
struct XlaOperation {
    std::string name;
    std::string module; ///< The functions and scopes around it, between dots.
    TrainingPass pass = TrainingPass::None;
};

/// Nothing unless the range runs a compiled function or one of its operations.
std::optional<XlaOperation> xlaOperationOf(std::string_view range);

} // namespace warpline
