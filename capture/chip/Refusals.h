#pragma once

#include "capture/chip/CounterLibrary.h"

namespace warpline {

/// How a GPU is shared.
enum class Sharing { None, Mig, Mps };

/// Why counters could not be read and what helps, in whole sentences.
std::string explainRefusal(const CuptiError& error, Sharing sharing);

constexpr std::string_view migNote =
    "This GPU is a MIG instance. Counters of the parts that it shares with other instances are unavailable.";

} // namespace warpline
