#include "core/present/operators/OperatorDetails.h"

#include "core/base/Units.h"
#include "core/present/Rows.h"
#include "core/present/operators/OperatorWords.h"

namespace warpline {
namespace {

/// Without the frames of PyTorch itself, unless that leaves none.
Details::Group describeOperatorStack(const Trace& trace, StackId stack, std::string heading)
{
    std::vector<StackFrame> frames = trace.frames({stack});
    std::erase_if(frames, [](const StackFrame& frame) { return frame.line == 0; });
    if (!std::ranges::all_of(frames, isOfPyTorch))
        std::erase_if(frames, isOfPyTorch);
    Details::Group group = describeStack(std::move(frames));
    group.heading = std::move(heading);
    return group;
}

/// The file that Inductor wrote, and the line that launches the kernel. Its comments there name the model's operators.
std::string generatedCodeOf(const Trace& trace, const OperatorCall& call)
{
    const Signature& signature = trace.signature(call.event.signature);
    for (const Argument& argument : trace.arguments(signature.arguments)) {
        if (argument.key == "kernel_file")
            return textOf(argument);
    }
    for (const StackFrame& frame : trace.frames(signature.stack)) {
        if (containsAny(frame.file, {"/torchinductor_"}))
            return frame.file + ":" + std::to_string(frame.line);
    }
    return {};
}

} // namespace

std::vector<Details::Group> describeOperatorOf(const Trace& trace, const Event& event)
{
    const OperatorTracker::Call call = operatorOf(trace, event);
    if (!call)
        return {};
    OperatorSites sites(trace);
    const OperatorWords words = wordsOfOperator(trace, sites, call->event.signature, call->stack);
    std::string outer;
    std::string forward;
    std::optional<OperatorCost> cost;
    for (const OperatorCall* each = call.get(); each; each = each->parent.get()) {
        const Signature& signature = trace.signature(each->event.signature);
        if (each != call.get() && !trace.text(signature.name).starts_with("autograd::engine::"))
            outer.insert(0, operatorNameOf(trace, signature) + (outer.empty() ? "" : " › "));
        if (each->forward && forward.empty())
            forward = trace.nameOf(each->forward->event) + ", at " + formatMoment(each->forward->event.start);
        if (const auto own = costOf(trace.text(signature.name), inputsOf(trace.arguments(signature.arguments))))
            cost = own;
    }
    Details::Group group{
        "Operator",
        {{"Name", words.name},
         {"Inputs", inputsInBrief(words.shapes, words.types)},
         {"Called by", outer},
         {"Module", words.module},
         {"Pass", std::string(titleOf(call->pass))},
         {"Gradient of", forward},
         {"Line", words.line},
         {"Generated code", generatedCodeOf(trace, *call)},
         {"Arithmetic", cost && cost->flops > 0 ? formatFlopCount(cost->flops) : ""},
         {"Least traffic", cost ? formatBytes(static_cast<std::uint64_t>(std::min(cost->bytes, 0x1p63))) : ""}}};
    std::erase_if(group.figures, [](const Details::Figure& figure) { return figure.value.empty(); });
    return {std::move(group),
            describeOperatorStack(trace, call->stack,
                                  forward.empty() ? "The operator's stack" : "The forward operator's stack")};
}

std::string labelOfProjection(const Trace& trace, const Signature& bar)
{
    if (bar.kind != EventKind::Module)
        return operatorNameOf(trace, bar);
    if (bar.stack.id == 0)
        return std::string(titleOf(
            static_cast<TrainingPass>(std::min(bar.subtype, static_cast<std::uint32_t>(TrainingPass::Optimizer)))));
    // The last name of its path, with the one before if that is only a number.
    const std::string& name = trace.text(bar.name);
    const std::string path = name.substr(std::min(name.size(), moduleFramePrefix.size()));
    return path.substr(path.rfind('.', path.find_last_not_of(".0123456789")) + 1);
}

Details describeProjection(const Trace& trace, const Event& bar)
{
    const Signature& signature = trace.signature(bar.signature);
    const bool isPass = signature.kind == EventKind::Module && signature.stack.id == 0;
    Details details{
        std::string(isPass ? "Pass" : traitsOf(signature.kind).title) + ", on the GPU",
        signature.kind == EventKind::Module && !isPass ? OperatorSites(trace).modulePathOf(signature.stack.id)
                                                       : labelOfProjection(trace, signature),
        "This bar reaches from the start of the first work that it launched to the end of the last.",
        {{"Time",
          {{"Start", formatMoment(bar.start)},
           {"Duration", formatDuration(bar.duration())},
           {"GPU time", formatShare(static_cast<Time>(std::min<std::uint64_t>(bar.amount, timeLimit)), bar.duration())},
           {"Work", formatCount(bar.detail, "piece", "pieces")},
           {"Stream", streamTitle(trace, trace.trackOf(bar))}}}}};
    const std::optional<Event> first = nearestEvent(trace, bar.track, 0, bar.start + 1, 0);
    if (first && signature.kind == EventKind::Operator)
        std::ranges::move(describeOperatorOf(trace, *first), std::back_inserter(details.groups));
    std::erase_if(details.groups, [](const Details::Group& group) { return group.figures.empty(); });
    return details;
}

} // namespace warpline
