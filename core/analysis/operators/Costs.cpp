#include "core/analysis/operators/Costs.h"

#include "core/base/Matching.h"

#include <cmath>
#include <span>

namespace warpline {
namespace {

using InputList = std::span<const OperatorInput>;
using CostFamily = OperatorCost::Family;

double bytesOfAll(InputList inputs)
{
    double bytes = 0;
    for (const OperatorInput& input : inputs)
        bytes += input.bytes();
    return bytes;
}

/// `first` inputs, at most one, are added to the product of the next two.
std::optional<OperatorCost> costOfProduct(InputList inputs, std::size_t first)
{
    if (inputs.size() < first + 2 || inputs[first].shape.size() < 2)
        return std::nullopt;
    const OperatorInput& left = inputs[first];
    const OperatorInput& right = inputs[first + 1];
    OperatorCost cost{.precision = left.precision,
                      .m = left.fromEnd(1),
                      .n = right.shape.size() < 2 ? 1 : right.fromEnd(0),
                      .k = left.fromEnd(0),
                      .batch = left.fromEnd(2)};
    cost.flops = 2 * cost.batch * cost.m * cost.n * cost.k;
    cost.bytes = bytesOfAll(inputs.first(first + 2)) + (cost.batch * cost.m * cost.n * std::max(left.itemBytes, 2.0));
    return cost;
}

/// The elements of one channel of one sample.
double areaOf(const OperatorInput& images)
{
    return images.elements() / std::max(images.shape[0] * images.shape[1], 1.0);
}

bool isSet(const OperatorInput& flags, std::size_t index = 0)
{
    return index < flags.values.size() && flags.values[index] != 0;
}

/// input, weight, bias, stride, padding, dilation, transposed, output_padding, groups
std::optional<OperatorCost> costOfConvolution(InputList inputs)
{
    if (inputs.size() < 9 || inputs[0].shape.size() < 3 || inputs[1].shape.size() != inputs[0].shape.size() ||
        inputs[3].values.empty())
        return std::nullopt;
    const OperatorInput& images = inputs[0];
    const OperatorInput& weight = inputs[1];
    const bool isTransposed = isSet(inputs[6]);
    double area = 1;
    for (std::size_t axis = 2; axis < images.shape.size(); ++axis) {
        // One number serves all axes.
        const auto valueOf = [&](std::size_t input) {
            const std::vector<double>& values = inputs[input].values;
            return values.empty() ? 0 : values[std::min(axis - 2, values.size() - 1)];
        };
        const double reach = (valueOf(5) * (weight.shape[axis] - 1)) + 1 - (2 * valueOf(4));
        const double stride = std::max(valueOf(3), 1.0);
        area *= std::max(isTransposed ? ((images.shape[axis] - 1) * stride) + reach + valueOf(7)
                                      : std::floor((images.shape[axis] - reach) / stride) + 1,
                         0.0);
    }
    const double channels =
        isTransposed ? weight.shape[1] * (isSet(inputs[8]) ? inputs[8].values[0] : 1) : weight.shape[0];
    return OperatorCost{CostFamily::Convolution,
                        2 * images.shape[0] * weight.elements() * (isTransposed ? areaOf(images) : area),
                        bytesOfAll(inputs) + (images.shape[0] * channels * area * images.itemBytes), images.precision};
}

/// gradient, input, weight, and the rest as above, with the gradients that are wanted at the end
std::optional<OperatorCost> costOfConvolutionBackward(InputList inputs)
{
    if (inputs.size() < 11 || inputs[0].shape.size() < 3 || inputs[1].shape.size() < 3 || inputs[10].values.empty())
        return std::nullopt;
    const double gradients = (isSet(inputs[10], 0) ? 1 : 0) + (isSet(inputs[10], 1) ? 1 : 0);
    return OperatorCost{CostFamily::Convolution,
                        gradients * 2 * inputs[0].shape[0] * inputs[2].elements() *
                            areaOf(inputs[isSet(inputs[7]) ? 1 : 0]),
                        inputs[0].bytes() + (gradients * bytesOfAll(inputs.subspan(1, 2))), inputs[0].precision};
}

/// The queries, keys and values come first, after the gradient if there is one.
std::optional<OperatorCost> costOfAttention(InputList inputs, bool isBackward, std::size_t placeOfCausal)
{
    const std::size_t first = isBackward ? 1 : 0;
    if (inputs.size() <= placeOfCausal || inputs[first].shape.size() < 3)
        return std::nullopt;
    const OperatorInput& queries = inputs[first];
    const OperatorInput& values = inputs[first + 2];
    const double scores = queries.elements() / std::max(queries.fromEnd(0), 1.0) * values.fromEnd(1);
    // The backward pass works the scores out again, and has four more products.
    const double depth =
        isBackward ? (3 * queries.fromEnd(0)) + (2 * values.fromEnd(0)) : queries.fromEnd(0) + values.fromEnd(0);
    const double share = isSet(inputs[placeOfCausal]) && queries.fromEnd(1) == values.fromEnd(1) ? 0.5 : 1;
    return OperatorCost{CostFamily::Attention, 2 * scores * depth * share,
                        (bytesOfAll(inputs.subspan(first, 3)) + queries.bytes()) * (isBackward ? 2 : 1),
                        queries.precision};
}

std::optional<OperatorCost> costOfFusedAttention(std::string_view name, InputList inputs)
{
    const bool isBackward = name.ends_with("_backward");
    if (isAnyOf(name, {"flash_attention", "flash_attention_backward"}))
        return costOfAttention(inputs, isBackward, isBackward ? 11 : 4);
    if (name.starts_with("efficient_attention"))
        return costOfAttention(inputs, isBackward, isBackward ? 11 : 6);
    return name.starts_with("cudnn_attention") ? costOfAttention(inputs, isBackward, isBackward ? 14 : 6)
                                               : std::nullopt;
}

bool normalizes(std::string_view name)
{
    return isAnyOf(name.substr(0, name.find("_backward")),
                   {"native_layer_norm", "native_batch_norm", "cudnn_batch_norm", "native_group_norm",
                    "_fused_rms_norm", "_softmax", "_log_softmax"});
}

bool isComparison(std::string_view name)
{
    return isAnyOf(name, {"eq", "ne", "lt", "le", "gt", "ge"});
}

bool isElementwise(std::string_view name)
{
    return isComparison(name) ||
           isAnyOf(name.substr(0, name.find("_backward")),
                   {"abs",      "add",         "addcdiv",    "addcmul",  "clamp",      "clamp_max", "clamp_min",
                    "copy",     "cos",         "div",        "elu",      "erf",        "exp",       "fill",
                    "gelu",     "hardsigmoid", "hardswish",  "hardtanh", "leaky_relu", "lerp",      "log",
                    "log1p",    "masked_fill", "maximum",    "minimum",  "mish",       "mul",       "native_dropout",
                    "neg",      "pow",         "reciprocal", "rsqrt",    "sigmoid",    "silu",      "sin",
                    "softplus", "sqrt",        "sub",        "tanh",     "threshold",  "where"});
}

/// A tensor after these is the one that `out=` names.
std::size_t operandsOf(std::string_view name)
{
    constexpr std::size_t ofAnyBackward = 6;
    if (name.ends_with("_backward"))
        return ofAnyBackward;
    if (isAnyOf(name, {"addcdiv", "addcmul", "clamp", "lerp", "where"}))
        return 3;
    return isComparison(name) || isAnyOf(name, {"add", "clamp_max", "clamp_min", "copy", "div", "masked_fill",
                                                "maximum", "minimum", "mul", "pow", "sub"})
               ? 2
               : 1;
}

/// Its result is as large as its largest input.
OperatorCost costOfElementwise(std::string_view name, InputList inputs)
{
    inputs = inputs.first(std::min(inputs.size(), operandsOf(name)));
    const OperatorInput& largest = *std::ranges::max_element(inputs, {}, &OperatorInput::bytes);
    const bool onlyWrites = isAnyOf(name, {"copy", "fill"});
    const double written = isComparison(name) ? largest.elements() : largest.bytes();
    return {CostFamily::Elementwise, onlyWrites ? 0 : largest.elements(),
            bytesOfAll(inputs) + (onlyWrites ? 0 : written), largest.precision, largest.elements()};
}

} // namespace

bool isWorthCounting(std::string_view name, std::string_view kernel)
{
    return (name.starts_with("aten::") && (name.ends_with("mm") || containsAny(name, {"convolution", "attention"}))) ||
           containsAny(kernel,
                       {"gemm", "nvjet", "triton_tem_", "flash_fwd", "flash_bwd", "fmha", "fprop", "dgrad", "wgrad"});
}

std::optional<OperatorCost> costOf(std::string_view name, const std::vector<OperatorInput>& inputs)
{
    constexpr std::string_view library = "aten::";
    constexpr std::string_view attention = "_scaled_dot_product_";
    constexpr double flopsToNormalize = 5;
    if (!name.starts_with(library) || inputs.empty() || inputs[0].itemBytes == 0)
        return std::nullopt;
    name.remove_prefix(library.size());
    name.remove_suffix(name.ends_with('_') ? 1 : 0);
    if (isAnyOf(name, {"mm", "bmm", "mv", "_scaled_mm", "_int_mm"}))
        return costOfProduct(inputs, 0);
    if (isAnyOf(name, {"addmm", "baddbmm", "addmv", "_addmm_activation"}))
        return costOfProduct(inputs, 1);
    if (name == "convolution")
        return costOfConvolution(inputs);
    if (name == "convolution_backward")
        return costOfConvolutionBackward(inputs);
    if (name.starts_with(attention))
        return costOfFusedAttention(name.substr(attention.size()), inputs);
    if (normalizes(name))
        return OperatorCost{CostFamily::Normalization,
                            inputs[0].elements() * flopsToNormalize * (containsAny(name, {"_backward"}) ? 2 : 1),
                            bytesOfAll(inputs) + inputs[0].bytes(), inputs[0].precision};
    return isElementwise(name) ? std::optional(costOfElementwise(name, inputs)) : std::nullopt;
}

} // namespace warpline
