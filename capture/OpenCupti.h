#pragma once

#include <string>

namespace warpline {

/// The copy of CUPTI that the process has loaded already, or else the one at `fallbackPath`. A framework may bring its
/// own, and two copies must not both be active. Throws if there is none.
void* openCupti(const std::string& fallbackPath);

} // namespace warpline
