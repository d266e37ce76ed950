#include "core/model/Operators.h"

#include <array>

namespace warpline {
namespace {

/// Of "Thunk:#name=jit(f)/add,hlo_op=fusion.1#"; empty if there is none.
std::string_view xlaFieldOf(std::string_view range, const std::string& key)
{
    const std::size_t at = std::min(range.find("#" + key + "="), range.find("," + key + "="));
    if (at == std::string_view::npos)
        return {};
    range.remove_prefix(at + key.size() + 2);
    return range.substr(0, range.find_first_of(",#"));
}

} // namespace

std::string_view keyOf(TrainingPass pass)
{
    constexpr std::array<std::string_view, 4> keys{"", "forward", "backward", "optimizer"};
    return keys.at(static_cast<std::size_t>(pass));
}

std::string_view nameOf(TensorAction action)
{
    switch (action) {
    case TensorAction::Allocate: return "Allocate a tensor";
    case TensorAction::Free: return "Free a tensor";
    case TensorAction::Reserve: return "Reserve memory";
    case TensorAction::Release: return "Give memory back";
    case TensorAction::OutOfMemory: return "Out of memory";
    default: return "Tensor memory";
    }
}

std::optional<XlaOperation> xlaOperationOf(std::string_view range)
{
    if (range.starts_with("XlaModule:#"))
        return XlaOperation{std::string(xlaFieldOf(range, "hlo_module"))};
    if (!range.starts_with("Thunk:#"))
        return std::nullopt;
    // A fusion of operations from several scopes has only the function that they share.
    const std::string_view scopes = xlaFieldOf(range, "name");
    const std::size_t last = scopes.rfind('/');
    const std::string_view instruction = xlaFieldOf(range, "hlo_op");
    XlaOperation operation{std::string(last == std::string_view::npos ? instruction.substr(0, instruction.find('.'))
                                                                      : scopes.substr(last + 1)),
                           std::string(scopes.substr(0, last))};
    std::ranges::replace(operation.module, '/', '.');
    if (containsAny(scopes, {"jvp("}))
        operation.pass = containsAny(scopes, {"transpose("}) ? TrainingPass::Backward : TrainingPass::Forward;
    return operation;
}

} // namespace warpline
