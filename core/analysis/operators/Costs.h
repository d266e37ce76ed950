#pragma once

#include "core/analysis/operators/Inputs.h"

#include <string_view>

namespace warpline {

/// What one call of an operator has to do, from its shapes alone.
struct OperatorCost {
    enum class Family : std::uint8_t { Product, Convolution, Attention, Normalization, Elementwise };

    Family family = Family::Product;
    double flops = 0;
    double bytes = 0; ///< If each input is read once, and each output written once.
    NumberType precision = NumberType::Unknown;
    /// Of a product: `batch` times, m × k by k × n. Of elementwise work, `m` is the number of elements.
    double m = 0;
    double n = 0;
    double k = 0;
    double batch = 1;

    /// These alone count towards a model's FLOPs.
    bool isForTensorCores() const { return family <= Family::Attention; }
};

/// Whether an operator's kernel is a product, a convolution or attention, so that a sum of FLOPs is too low without it.
bool isWorthCounting(std::string_view name, std::string_view kernel);

/// Nothing for an operator that it does not know, or whose inputs the trace does not tell.
std::optional<OperatorCost> costOf(std::string_view name, const std::vector<OperatorInput>& inputs);

} // namespace warpline
