#include "core/base/Units.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace warpline {
namespace {

constexpr std::array<std::string_view, 4> timeUnits{"ns", "µs", "ms", "s"};

/// `value` in the largest of `units` that keeps it at 1 or more, with four significant digits.
std::string scaled(double value, double step, std::span<const std::string_view> units, bool trimZeros)
{
    std::size_t unit = 0;
    // The margin moves what would round up to "1000.0" into the next unit.
    for (; unit + 1 < units.size() && std::abs(value) >= step - 0.05; ++unit)
        value /= step;
    const double size = std::abs(value);
    const int decimals = 1 + (size < 99.995 ? 1 : 0) + (size < 9.9995 ? 1 : 0);
    std::string digits = fmt::format("{:.{}f}", value, decimals);
    if (trimZeros || unit == 0) {
        digits.erase(digits.find_last_not_of('0') + 1);
        if (digits.ends_with('.'))
            digits.pop_back();
    }
    return fmt::format("{} {}", digits, units[unit]);
}

} // namespace

std::string formatDuration(double nanoseconds)
{
    return scaled(nanoseconds, 1000, timeUnits, false);
}

std::string formatDuration(Time nanoseconds)
{
    return formatDuration(static_cast<double>(nanoseconds));
}

std::string formatMoment(Time time, Time precision, Time magnitude)
{
    std::size_t unit = 0;
    Time scale = 1;
    for (; unit + 1 < timeUnits.size() && std::abs(magnitude) >= scale * 1000; ++unit)
        scale *= 1000;
    // In integers, since a double has too few digits for the nanoseconds of a long run.
    std::string text = fmt::format("{}{}", time < 0 ? "-" : "", std::abs(time) / scale);
    const char* point = ".";
    for (Time place = scale; place > std::max(precision, Time{1}); place /= 10, point = "")
        text += fmt::format("{}{}", point, std::abs(time) % place / (place / 10));
    return fmt::format("{} {}", text, timeUnits[unit]);
}

std::string formatMoment(Time time)
{
    return formatMoment(time, 1, time);
}

std::string formatBytes(std::uint64_t bytes)
{
    constexpr std::array<std::string_view, 6> units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    return scaled(static_cast<double>(bytes), 1024, units, true);
}

std::string formatRate(double bytesPerSecond)
{
    constexpr std::array<std::string_view, 4> units{"B/s", "kB/s", "MB/s", "GB/s"};
    return scaled(bytesPerSecond, 1000, units, false);
}

std::string formatFlops(double operationsPerSecond)
{
    constexpr std::array<std::string_view, 6> units{"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"};
    return scaled(operationsPerSecond, 1000, units, true);
}

std::string formatFlopCount(double operations)
{
    const std::string rate = formatFlops(operations);
    return rate.substr(0, rate.rfind('/'));
}

std::string formatPercent(double percent)
{
    return percent > 0 && percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
}

std::string formatCount(std::uint64_t count)
{
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3)
        digits.insert(end - 3, 1, ',');
    return digits;
}

std::string formatCount(std::uint64_t count, std::string_view singular, std::string_view plural)
{
    return fmt::format("{} {}", formatCount(count), count == 1 ? singular : plural);
}

std::string formatShare(Time part, Time whole)
{
    return formatDuration(part) + " (" + formatPercent(percentOf(part, whole).value_or(0)) + ")";
}

std::optional<Time> parseTime(std::string_view text)
{
    constexpr std::array<std::pair<std::string_view, Time>, 6> units{
        {{"", 1}, {"ns", 1}, {"us", microsecond}, {"µs", microsecond}, {"ms", millisecond}, {"s", second}}};
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    std::string_view rest(end, text.end());
    rest.remove_prefix(rest.starts_with(' ') ? 1 : 0);
    const auto* unit = std::ranges::find(units, rest, &std::pair<std::string_view, Time>::first);
    if (error != std::errc() || unit == units.end() || !(std::abs(value * static_cast<double>(unit->second)) < 1e18))
        return std::nullopt;
    return std::llround(value * static_cast<double>(unit->second));
}

std::optional<double> bytesPerSecond(std::uint64_t bytes, Time duration)
{
    if (duration <= 0)
        return std::nullopt;
    return static_cast<double>(bytes) * static_cast<double>(second) / static_cast<double>(duration);
}

std::optional<double> percentOf(Time part, Time whole)
{
    if (whole <= 0)
        return std::nullopt;
    return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace warpline
