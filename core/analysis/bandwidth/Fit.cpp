#include "core/analysis/bandwidth/Fit.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace warpline {
namespace {

/// Nanoseconds against bytes.
struct StraightLine {
    double intercept = 0;
    double slope = 0;

    double at(double bytes) const { return intercept + (slope * bytes); }
    double errorAt(const TimedSize& point) const { return (point.nanoseconds / at(point.bytes)) - 1; }
    bool isUsable() const { return intercept > 0 && slope > 0 && std::isfinite(intercept + slope); }
};

double weightedMedian(std::span<const TimedSize> points, const auto& valueOf)
{
    std::vector<std::pair<double, double>> values;
    values.reserve(points.size());
    double rest = 0;
    for (const TimedSize& point : points) {
        values.emplace_back(valueOf(point), point.weight);
        rest += point.weight / 2;
    }
    std::ranges::sort(values);
    return std::ranges::find_if(values.begin(), values.end() - 1,
                                [&](const auto& each) { return (rest -= each.second) <= 0; })
        ->first;
}

/// One round of least squares, with each point weighted by how far it lies from `line`.
StraightLine refitted(std::span<const TimedSize> points, const StraightLine& line, const auto& trustIn)
{
    double weights = 0;
    double sizes = 0;
    double times = 0;
    double squares = 0;
    double products = 0;
    for (const TimedSize& point : points) {
        const double weight = point.weight * trustIn(std::abs(line.errorAt(point))) / std::pow(line.at(point.bytes), 2);
        weights += weight;
        sizes += weight * point.bytes;
        times += weight * point.nanoseconds;
        squares += weight * point.bytes * point.bytes;
        products += weight * point.bytes * point.nanoseconds;
    }
    const double slope = ((weights * products) - (sizes * times)) / ((weights * squares) - (sizes * sizes));
    return {(times - (slope * sizes)) / weights, slope};
}

} // namespace

std::optional<TransferFit> fitTransfers(std::span<const TimedSize> points)
{
    constexpr int rounds = 30;
    constexpr double leastScatter = 0.01;
    constexpr double outlierInScatters = 7; // Tukey's 4.685 standard deviations, in medians of the absolute error.
    if (points.size() < 3)
        return std::nullopt;
    const auto [smallest, largest] = std::ranges::minmax(points, {}, &TimedSize::bytes);
    // Nothing makes a copy much faster than it can be, so the best times are a safe start.
    const TimedSize fastest =
        std::ranges::min(points, {}, [](const TimedSize& each) { return each.nanoseconds / each.bytes; });
    StraightLine line{std::ranges::min(points, {}, &TimedSize::nanoseconds).nanoseconds,
                      fastest.nanoseconds / fastest.bytes};
    // Least absolute errors find the bulk of the points; the biweight then drops those that are far from it.
    for (int round = 0; round < rounds && line.isUsable(); ++round)
        line = refitted(points, line, [&](double error) { return 1 / std::max(error, leastScatter); });
    for (int round = 0; round < rounds / 3 && line.isUsable(); ++round) {
        const double reach =
            outlierInScatters *
            std::max(weightedMedian(points, [&](const TimedSize& each) { return std::abs(line.errorAt(each)); }),
                     leastScatter);
        line = refitted(points, line,
                        [&](double error) { return std::pow(std::max(1 - std::pow(error / reach, 2), 0.0), 2); });
    }
    const TransferFit fit{line.intercept, 1e9 / line.slope};
    const bool isTold =
        line.isUsable() && smallest.bytes <= fit.halfPeakBytes() && 2 * fit.halfPeakBytes() <= largest.bytes;
    return isTold ? std::optional(fit) : std::nullopt;
}

} // namespace warpline
