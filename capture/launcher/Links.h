#pragma once

#include "core/journal/JournalFormat.h"

#include <span>

namespace warpline {

class Nvml;

/// The PCIe and NVLink links of those cards that are in this machine, from the driver's management library.
///
/// CUPTI has records of links too, but asking for them makes the launches of all the program's threads take turns.
std::vector<CardLinks> probeLinks(const Nvml& nvml, std::span<const std::string> uuids);

} // namespace warpline
