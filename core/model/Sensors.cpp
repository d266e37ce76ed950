#include "core/model/Sensors.h"

#include <array>

namespace warpline {
namespace {

struct SensorWords {
    std::string_view title;
    std::string_view unit;
};

const SensorWords& wordsOfSensor(Sensor sensor)
{
    static constexpr std::array<SensorWords, 6> words{{{"Sensor", ""},
                                                       {"SM clock", " MHz"},
                                                       {"Memory clock", " MHz"},
                                                       {"Power", " W"},
                                                       {"Temperature", " °C"},
                                                       {"Throttling", ""}}};
    const auto index = static_cast<std::size_t>(sensor);
    return words.at(index < words.size() ? index : 0);
}

} // namespace

std::string_view nameOf(Sensor sensor)
{
    return wordsOfSensor(sensor).title;
}

std::string formatReading(Sensor sensor, std::uint64_t value)
{
    if (sensor != Sensor::Throttling)
        return std::to_string(value) + std::string(wordsOfSensor(sensor).unit);
    std::string reasons;
    for (const auto& [bits, words] : {std::pair(throttle::powerCap, "power cap"),
                                      {throttle::heat, "thermal slowdown"},
                                      {throttle::powerBrake, "power brake"},
                                      {throttle::hardware, "hardware slowdown"},
                                      {throttle::syncBoost, "sync boost"}}) {
        if ((value & bits) != 0)
            reasons.append(reasons.empty() ? "" : ", ").append(words);
    }
    return reasons;
}

} // namespace warpline
