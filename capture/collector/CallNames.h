#pragma once

#include "core/model/Event.h"

#include <string_view>

namespace warpline {

struct CallName {
    std::string_view name;
    bool perThreadStream = false;
};

/// The name that a programmer wrote: `cudaMemcpy` for CUPTI's `cudaMemcpy_ptds_v7000`.
CallName parseCallName(std::string_view callbackName);

/// "cudaErrorInvalidValue" or "CUDA_ERROR_INVALID_VALUE"; empty for a code that the toolkit did not know.
std::string_view resultName(EventKind call, std::uint32_t result);

} // namespace warpline
