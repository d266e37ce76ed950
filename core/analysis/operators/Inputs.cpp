#include "core/analysis/operators/Inputs.h"

#include "core/base/Matching.h"

#include <nlohmann/json.hpp>

#include <cctype>
#include <numeric>

namespace warpline {
namespace {

nlohmann::json listIn(const std::vector<Argument>& arguments, std::string_view key)
{
    const auto argument = std::ranges::find(arguments, key, &Argument::key);
    nlohmann::json list = nlohmann::json::parse(argument == arguments.end() ? "" : textOf(*argument), nullptr, false);
    return list.is_array() ? std::move(list) : nlohmann::json::array();
}

/// Empty unless all of it is numbers and truth values.
std::vector<double> numbersOfList(const nlohmann::json& list)
{
    constexpr double largest = 1e15;
    std::vector<double> numbers;
    for (const nlohmann::json& each : list) {
        if (!each.is_number() && !each.is_boolean())
            return {};
        numbers.push_back(each.is_boolean() ? static_cast<double>(each.get<bool>())
                                            : std::clamp(each.get<double>(), 0.0, largest));
    }
    return numbers;
}

/// PyTorch gives the C++ name of a tensor's type, and another word for what is no tensor.
std::pair<double, NumberType> typeNamed(std::string_view name)
{
    if (isAnyOf(name, {"c10::Half", "c10::BFloat16"}))
        return {2, NumberType::Half};
    if (name == "float")
        return {4, NumberType::Fp32};
    if (name == "double")
        return {8, NumberType::Fp64};
    if (name.starts_with("c10::Float8") || name == "signed char")
        return {1, NumberType::EightBit};
    if (isAnyOf(name, {"bool", "unsigned char"}))
        return {1, NumberType::Unknown};
    if (name.starts_with("long"))
        return {8, NumberType::Unknown};
    return {name == "int" ? 4 : (name.starts_with("short") ? 2 : 0), NumberType::Unknown};
}

} // namespace

double OperatorInput::elements() const
{
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
}

std::vector<OperatorInput> inputsOf(const std::vector<Argument>& arguments)
{
    constexpr std::size_t mostDimensions = 12;
    const nlohmann::json shapes = listIn(arguments, "shapes");
    const nlohmann::json types = listIn(arguments, "dtypes");
    const nlohmann::json values = listIn(arguments, "values");
    std::vector<OperatorInput> inputs;
    for (std::size_t index = 0; index < std::min(shapes.size(), types.size()); ++index) {
        OperatorInput& input = inputs.emplace_back(OperatorInput{numbersOfList(shapes[index])});
        if (input.shape.size() > mostDimensions)
            return {};
        input.type = types[index].is_string() ? types[index].get<std::string>() : "";
        std::tie(input.itemBytes, input.precision) = typeNamed(input.type);
        if (index >= values.size() || !values[index].is_string())
            continue;
        // As Python writes it: "[1, 1]" or "True".
        std::string text = values[index].get<std::string>();
        std::ranges::transform(text, text.begin(),
                               [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
        input.values =
            numbersOfList(nlohmann::json::parse(text.starts_with('[') ? text : "[" + text + "]", nullptr, false));
    }
    return inputs;
}

} // namespace warpline
