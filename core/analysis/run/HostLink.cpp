#include "core/analysis/run/HostLink.h"

namespace warpline {
namespace {

/// The latest that a GPU of this compute capability has.
int pcieGenerationOf(std::uint32_t major)
{
    constexpr std::uint32_t ampere = 8;
    if (major == ampere)
        return 4;
    return major > 0 && major < ampere ? 3 : 5;
}

} // namespace

HostLink hostLinkOf(const Trace& trace, const Gpu& gpu)
{
    double peak = 0;
    for (const Link& each : trace.catalog().links) {
        if ((each.kind == LinkKind::Pcie || each.kind == LinkKind::C2c) && each.process == gpu.device.process &&
            each.device == gpu.device.ordinal)
            peak = std::max(peak, static_cast<double>(each.bytesPerSecond));
    }
    const int generation = pcieGenerationOf(gpu.device.limits.computeMajor);
    return peak > 0 ? HostLink{peak} : HostLink{63e9 / (1 << (5 - generation)), generation}; // With 16 lanes.
}

} // namespace warpline
