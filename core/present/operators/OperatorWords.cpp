#include "core/present/operators/OperatorWords.h"

#include "core/analysis/run/Program.h"
#include "core/base/CommandLine.h"
#include "core/base/Units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpline {
namespace {

std::string typeInBrief(const std::string& type)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> names{{{"c10::BFloat16", "bf16"},
                                                                                  {"c10::Half", "fp16"},
                                                                                  {"float", "fp32"},
                                                                                  {"double", "fp64"},
                                                                                  {"long int", "int64"},
                                                                                  {"long", "int64"},
                                                                                  {"int", "int32"},
                                                                                  {"signed char", "int8"},
                                                                                  {"unsigned char", "uint8"}}};
    const auto* known = std::ranges::find(names, type, &decltype(names)::value_type::first);
    return known != names.end() ? std::string(known->second) : type.substr(type.rfind(':') + 1);
}

std::string whyNoOperators(const Trace& trace)
{
    if (!couldHaveOperators(trace))
        return "No operators were recorded. They come from `warpline record --operators`, from torch.profiler and from "
               "JAX.";
    return "No operators were recorded. To see which operator, module and line launched each kernel, run: warpline "
           "record --operators -- " +
           joinCommand(trace.catalog().run.command);
}

} // namespace

OperatorWords wordsOfOperator(const Trace& trace, OperatorSites& sites, SignatureId signature, StackId stack)
{
    const Signature& own = trace.signature(signature);
    if (std::optional<XlaOperation> operation = xlaOperationOf(trace.text(own.name)))
        return {.name = std::move(operation->name), .module = std::move(operation->module)};
    OperatorWords words{
        .name = operatorNameOf(trace, own), .module = sites.modulePathOf(stack), .line = sites.lineOf(stack)};
    for (const Argument& argument : trace.arguments(own.arguments)) {
        if (argument.key == "shapes" || argument.key == "dtypes")
            (argument.key == "shapes" ? words.shapes : words.types) = textOf(argument);
    }
    return words;
}

std::string inputsInBrief(const std::string& shapes, const std::string& types)
{
    constexpr std::size_t most = 6;
    std::vector<std::string> parts;
    std::string lastType;
    for (const OperatorInput& input : inputsOf({{"shapes", shapes}, {"dtypes", types}})) {
        if (input.shape.empty())
            continue;
        const std::string type = std::exchange(lastType, input.type) == input.type ? "" : typeInBrief(input.type) + " ";
        parts.push_back(parts.size() == most ? "…" : fmt::format("{}{:.0f}", type, fmt::join(input.shape, "×")));
        if (parts.size() > most)
            break;
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

std::string_view titleOf(NumberType precision)
{
    constexpr std::array<std::string_view, 6> titles{"", "FP64", "FP32", "TF32", "FP16 and BF16", "FP8 and INT8"};
    return titles.at(static_cast<std::size_t>(precision));
}

std::string_view titleOf(TrainingPass pass)
{
    constexpr std::array<std::string_view, 4> titles{"", "Forward", "Backward", "Optimiser"};
    return titles.at(static_cast<std::size_t>(pass));
}

bool couldHaveOperators(const Trace& trace)
{
    return !hasOperators(trace) && trace.isIndexed() && !trace.catalog().run.command.empty() &&
           programOf(trace).framework == Framework::PyTorch;
}

std::vector<std::string> notesOnOperators(const Trace& trace, const OperatorTimes& times)
{
    if (!hasOperators(trace))
        return {whyNoOperators(trace)};
    std::vector<std::string> notes;
    const auto share = [&](Time part) { return formatPercent(percentOf(part, times.gpu).value_or(0)); };
    if (times.gpu > 0)
        notes.push_back(
            fmt::format("{} of the GPU's time has an operator{}.", share(times.withOperator),
                        times.withLine > 0 ? ", and " + share(times.withLine) + " a line of your own" : ""));
    if (times.stepFlops > 0)
        notes.push_back(fmt::format(
            "Matrix products, convolutions and attention have {} of it, and do {} in a steady step{}.",
            formatPercent(100 * times.countedShare), formatFlopCount(times.stepFlops),
            times.utilization
                ? ": " + formatPercent(100 * *times.utilization) + " of what the GPU could do in a step's time"
                : ""));
    const auto isOfATen = [&](const OperatorSum& sum) {
        return trace.text(trace.signature(sum.signature).name).starts_with("aten::");
    };
    const bool hasShapes = std::ranges::any_of(times.sums, [&](const OperatorSum& sum) {
        return isOfATen(sum) && trace.signature(sum.signature).arguments != 0;
    });
    if (hasShapes && times.uncounted > 0)
        notes.push_back(fmt::format("A step's FLOPs are not known: {} of the GPU's time is in products, convolutions "
                                    "or attention whose sizes the trace does not tell.",
                                    share(times.uncounted)));
    if (std::ranges::any_of(times.sums, [&](const OperatorSum& sum) {
            return sum.all.gpu > times.gpu / 10 &&
                   operatorNameOf(trace, trace.signature(sum.signature)).starts_with("command_buffer");
        }))
        notes.emplace_back(
            "XLA's graphs hide their operations; XLA_FLAGS=--xla_gpu_enable_command_buffer= turns them off.");
    std::vector<std::string_view> options;
    if (!hasShapes)
        options.emplace_back("record_shapes=True for shapes and FLOPs");
    if (std::ranges::count(times.sums, 0U, &OperatorSum::stack) == std::ssize(times.sums))
        options.emplace_back("with_stack=True for modules and lines");
    if (!options.empty() && std::ranges::any_of(times.sums, isOfATen))
        notes.push_back(fmt::format("Give torch.profiler {}.", fmt::join(options, ", and ")));
    return notes;
}

} // namespace warpline
