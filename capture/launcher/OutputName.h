#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// Replaces %p with `pid` or ours, %h with the host's name, %q{VAR} with a variable and %% with %, as nvprof does, so
/// that each rank of a job can have a file of its own. Throws on any other code and on a variable that is not set.
std::string expandOutputName(std::string_view pattern, std::optional<int> pid = {});

} // namespace warpline
