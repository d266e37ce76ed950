#pragma once

#include "core/model/Catalog.h"

#include <span>

namespace warpline {

/// The PCIe and NVLink links of those devices that are in this machine, from the driver's management library.
///
/// CUPTI has records of links too, but asking for them makes the launches of all the program's threads take turns.
std::vector<Link> probeLinks(std::span<const Device> devices);

} // namespace warpline
