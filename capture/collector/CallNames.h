#pragma once

#include "core/model/Event.h"

#include <string_view>

namespace warpline {

/// "cudaErrorInvalidValue" or "CUDA_ERROR_INVALID_VALUE"; empty for a code that the toolkit did not know.
std::string_view resultName(EventKind call, std::uint32_t result);

} // namespace warpline
