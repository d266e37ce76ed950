#pragma once

#include <optional>
#include <span>

namespace warpline {

struct TimedSize {
    double bytes = 0;
    double nanoseconds = 0;
    double weight = 1;
};

/// time = latency + size / bandwidth
struct TransferFit {
    double latency = 0; ///< Nanoseconds.
    double bytesPerSecond = 0;

    double nanosecondsFor(double bytes) const { return latency + (bytes / bytesPerSecond * 1e9); }
    /// The size that reaches half of the bandwidth.
    double halfPeakBytes() const { return latency * bytesPerSecond / 1e9; }
};

/// Makes relative errors small, so that all sizes count alike, and ignores outliers. Nothing unless the sizes lie on
/// both sides of the one that reaches half of the bandwidth: the two parameters cannot be told apart otherwise.
std::optional<TransferFit> fitTransfers(std::span<const TimedSize> points);

} // namespace warpline
