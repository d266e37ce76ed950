#include "core/analysis/operators/Peaks.h"

#include "core/base/Matching.h"

#include <array>

namespace warpline {
namespace {

/// FLOPs of one multiprocessor in one cycle, in the order of NumberType.
using CycleRates = std::array<double, 6>;

CycleRates ratesOf(const Device& device)
{
    // These have half the tensor throughput of their chips when they sum in FP32, as PyTorch has them do.
    const double share = containsAny(device.name, {"GeForce"}) || device.name.ends_with("L40") ? 0.5 : 1;
    switch ((device.limits.computeMajor * 10) + device.limits.computeMinor) {
    case 70: return {0, 64, 128, 0, 1024, 0};
    case 75: return {0, 4, 128, 0, 1024 * share, 2048};
    case 80: return {0, 128, 128, 1024, 2048, 4096};
    case 86:
    case 89:
    case 120: return {0, 4, 256, 512 * share, 1024 * share, 2048};
    // An H20 has the chip of an H100, but a fraction of its speed.
    case 90: return device.name.ends_with("H20") ? CycleRates{} : CycleRates{0, 256, 256, 2048, 4096, 8192};
    case 100: return {0, 128, 256, 4096, 8192, 16384};
    default: return {};
    }
}

/// From NVIDIA's data sheets. The clock is the one that gives their figure for tensor cores.
struct DataSheet {
    std::string_view name;
    double gigahertz = 0;
    double gigabytesPerSecond = 0;
};

DataSheet dataSheetOf(const Device& device)
{
    // The first that is part of the name counts.
    constexpr std::array<DataSheet, 15> sheets{{{"V100-PCIE", 1.38, 900},
                                                {"V100-", 1.53, 900},
                                                {"Tesla T4", 1.59, 320},
                                                {"A100 80GB PCIe", 1.41, 1935},
                                                {"A100", 1.41, 2039},
                                                {"L40S", 2.52, 864},
                                                {"H100 PCIe", 1.62, 2000},
                                                {"H100 NVL", 1.545, 3900},
                                                {"H100", 1.83, 3350},
                                                {"GH200", 1.83, 4000},
                                                {"H200 NVL", 1.545, 4800},
                                                {"H200", 1.83, 4800},
                                                {"GB200", 2.06, 8000},
                                                {"B200", 1.856, 7700},
                                                {"", 0, 0}}};
    constexpr std::uint64_t smallA100 = std::uint64_t{48} << 30;
    DataSheet sheet = *std::ranges::find_if(sheets, [&](const DataSheet& each) {
        return containsAny(device.name, {each.name}) && (each.name != "A100" || device.limits.computeMinor == 0);
    });
    if (sheet.name == "A100" && device.memoryBytes < smallA100)
        sheet.gigabytesPerSecond = 1555;
    return sheet;
}

} // namespace

double peakFlopsOf(const Device& device, NumberType precision)
{
    const double known = dataSheetOf(device).gigahertz * 1e9;
    const double highest = device.clockKhz * 1e3;
    // The other units draw less power, and keep the highest clock.
    const double hertz = precision == NumberType::Fp32 || known == 0 ? std::max(known, highest) : known;
    return ratesOf(device).at(static_cast<std::size_t>(precision)) * device.limits.multiprocessors * hertz;
}

double peakBandwidthOf(const Device& device)
{
    if (device.memoryBytesPerSecond > 0 || containsAny(device.name, {"MIG"}))
        return static_cast<double>(device.memoryBytesPerSecond);
    return dataSheetOf(device).gigabytesPerSecond * 1e9;
}

} // namespace warpline
