#pragma once

// Numbers as people read them. Reports for programs use plain nanoseconds and bytes instead.

#include "core/base/Time.h"

#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// Four significant digits: "12.35 µs".
std::string formatDuration(double nanoseconds);
std::string formatDuration(Time nanoseconds);
/// A moment with just enough digits to tell it from one `precision` nanoseconds away, in the unit that suits
/// `magnitude`: "1.250 ms".
std::string formatMoment(Time time, Time precision, Time magnitude);
/// A moment to the nanosecond.
std::string formatMoment(Time time);
/// In powers of 1024: "4 B", "1.5 KiB".
std::string formatBytes(std::uint64_t bytes);
/// In powers of 1000: "25.31 GB/s".
std::string formatRate(double bytesPerSecond);
/// "12.35 TFLOP/s"
std::string formatFlops(double operationsPerSecond);
/// "12.35 TFLOP"
std::string formatFlopCount(double operations);
std::string formatPercent(double percent);
/// "2.500 ms (98.0%)"
std::string formatShare(Time part, Time whole);
/// "1,234,567"
std::string formatCount(std::uint64_t count);
/// "1 kernel", "2 kernels"
std::string formatCount(std::uint64_t count, std::string_view singular, std::string_view plural);
/// "1.5ms", "20 us", "3s"; a bare number is nanoseconds. Nothing if it is none of these.
std::optional<Time> parseTime(std::string_view text);

/// Nothing for a duration of zero.
std::optional<double> bytesPerSecond(std::uint64_t bytes, Time duration);
/// Nothing for a whole of zero.
std::optional<double> percentOf(Time part, Time whole);

} // namespace warpline
