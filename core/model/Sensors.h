#pragma once

// What a card's management library reports. A reading lasts as long as its value stayed the same, which is its amount.

#include <cstdint>
#include <string>
#include <string_view>

namespace warpline {

enum class Sensor : std::uint32_t {
    Unknown = 0,
    SmClock = 1,     ///< MHz
    MemoryClock = 2, ///< MHz
    Power = 3,       ///< Watts
    Temperature = 4, ///< Degrees Celsius
    Throttling = 5,  ///< The bits of `throttle`. There is no reading while none is set.
};

/// NVML's reasons for lower clocks, other than idleness and settings.
namespace throttle {
constexpr std::uint64_t powerCap = 0x4;
constexpr std::uint64_t hardware = 0x8;
constexpr std::uint64_t syncBoost = 0x10;
constexpr std::uint64_t heat = 0x20 | 0x40;
constexpr std::uint64_t powerBrake = 0x80;
constexpr std::uint64_t all = powerCap | hardware | syncBoost | heat | powerBrake;
} // namespace throttle

std::string_view nameOf(Sensor sensor);
/// "1980 MHz", "Power cap, heat"
std::string formatReading(Sensor sensor, std::uint64_t value);

} // namespace warpline
