#pragma once

#include "core/model/Arguments.h"

#include <optional>

namespace warpline {

/// The kinds of number that a GPU has a peak for.
enum class NumberType : std::uint8_t { Unknown, Fp64, Fp32, Tf32, Half, EightBit };

/// One input of an operator. What the trace does not tell is empty or zero.
struct OperatorInput {
    std::vector<double> shape;
    std::vector<double> values; ///< Of a number, a truth value or a list of those.
    std::string type;
    double itemBytes = 0; ///< 0 unless it is a tensor.
    NumberType precision = NumberType::Unknown;

    double elements() const;
    double bytes() const { return elements() * itemBytes; }
    /// Counted from the last, which is 0; 1 if there is no such dimension.
    double fromEnd(std::size_t index) const { return index < shape.size() ? shape[shape.size() - 1 - index] : 1; }
};

/// Empty if it has no shapes and types.
std::vector<OperatorInput> inputsOf(const std::vector<Argument>& arguments);

} // namespace warpline
