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

} // namespace

std::string_view resultName(EventKind call, std::uint32_t result)
{
    for (const auto& [code, name] : call == EventKind::RuntimeCall ? runtimeResults : driverResults) {
        if (code == result)
            return name;
    }
    return {};
}

} // namespace warpline
