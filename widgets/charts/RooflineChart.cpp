#include "widgets/charts/RooflineChart.h"

#include "core/base/Units.h"
#include "core/present/operators/OperatorWords.h"
#include "widgets/Text.h"
#include "widgets/charts/Axes.h"

#include <cmath>
#include <map>
#include <set>

namespace warpline {
namespace {

void drawRoofline(const Canvas& canvas, const std::vector<RooflinePoint>& points)
{
    constexpr std::array families{"Matrix products", "Convolutions", "Attention", "Normalisation", "Elementwise"};
    const double bandwidth = points.front().peakBandwidth;
    std::map<double, NumberType> roofs;
    for (const RooflinePoint& point : points) {
        if (point.peakFlops > 0)
            roofs.try_emplace(point.peakFlops, point.precision);
    }
    const auto [least, most] = std::ranges::minmax(points, {}, &RooflinePoint::flopsPerByte);
    const auto [slowest, fastest] = std::ranges::minmax(points, {}, &RooflinePoint::rate);
    const double top = std::max(fastest.rate, roofs.empty() ? 0 : roofs.rbegin()->first);
    const double left = least.flopsPerByte / 2;
    const double right = std::max(most.flopsPerByte, bandwidth > 0 ? 2 * top / bandwidth : 0) * 4;
    const double bottom = slowest.rate / 2;
    Axes axes(canvas);
    axes.setX("FLOPs for each byte that must be read or written", Axes::Scale::LogNumber, left, right,
              canvas.size.width() * 3 / 4);
    axes.setY({}, Axes::Scale::LogFlops, top * std::max(std::pow(top / bottom, 0.15), 2.0), bottom);

    const QRgb quiet = blend(canvas.theme.faintText, canvas.theme.background, 0.55);
    if (bandwidth > 0) {
        axes.addLine({{left, left * bandwidth}, {top / bandwidth, top}}, quiet);
        const double middle = std::sqrt(left * top / bandwidth);
        axes.addText({middle, middle * bandwidth}, plainText("DRAM: " + formatRate(bandwidth)),
                     Qt::AlignRight | Qt::AlignBottom, canvas.theme.faintText);
    }
    for (const auto& [peak, precision] : roofs) {
        axes.addLine({{bandwidth > 0 ? peak / bandwidth : left, peak}, {right, peak}}, quiet);
        axes.addText({right, peak}, plainText(std::string(titleOf(precision)) + ": " + formatFlops(peak)),
                     Qt::AlignRight | Qt::AlignBottom, canvas.theme.faintText);
    }

    std::set<std::size_t> shown;
    for (std::size_t number = points.size(); number-- > 0;) {
        const RooflinePoint& point = points[number];
        Marker marker = Marker::ofSeries(*shown.insert(static_cast<std::size_t>(point.family)).first);
        marker.isHollow = point.time < points.front().time / 10;
        axes.addPoint({point.flopsPerByte, point.rate}, marker,
                      plainText(point.name + " " + point.inputs) + '\n' +
                          plainText(formatDuration(point.time) + " at " + formatFlops(point.rate)),
                      number);
    }
    Axes::Legend legend;
    for (const std::size_t family : shown)
        legend.emplace_back(Marker::ofSeries(family), families.at(family));
    axes.addLegend(legend, axes.roomierSide());
}

} // namespace

Chart rooflineChart(std::vector<RooflinePoint> points)
{
    constexpr std::size_t mostPoints = 300;
    points.resize(std::min(points.size(), mostPoints));
    // Those that take next to no time would only stretch the axes.
    std::erase_if(points,
                  [least = points.front().time / 30](const RooflinePoint& point) { return point.time < least; });
    return {
        "Roofline of the operators",
        {900, 560},
        [all = std::move(points)](const Canvas& canvas) { drawRoofline(canvas, all); },
        "A point is one operator with one set of shapes. Hollow ones take under a tenth of the costliest one's time."};
}

} // namespace warpline
