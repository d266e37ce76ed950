#include "capture/collector/CallNames.h"

#include <initializer_list>
#include <utility>

namespace warpline {
namespace {

using ResultNames = std::initializer_list<std::pair<std::uint32_t, const char*>>;

constexpr ResultNames runtimeResults{
#include "RuntimeResults.inc"
};

constexpr ResultNames driverResults{
#include "DriverResults.inc"
};

bool isVersion(std::string_view suffix)
{
    return suffix.size() > 1 && suffix.front() == 'v' &&
           suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

} // namespace

CallName parseCallName(std::string_view callbackName)
{
    CallName call{callbackName};
    for (std::size_t cut = call.name.rfind('_'); cut != std::string_view::npos; cut = call.name.rfind('_')) {
        const std::string_view suffix = call.name.substr(cut + 1);
        if (suffix == "ptsz" || suffix == "ptds")
            call.perThreadStream = true;
        else if (!isVersion(suffix))
            break;
        call.name = call.name.substr(0, cut);
    }
    return call;
}

std::string_view resultName(EventKind call, std::uint32_t result)
{
    for (const auto& [code, name] : call == EventKind::RuntimeCall ? runtimeResults : driverResults) {
        if (code == result)
            return name;
    }
    return {};
}

} // namespace warpline
