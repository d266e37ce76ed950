#include "widgets/OpenedTrace.h"
#include "widgets/Selection.h"
#include "widgets/timeline/SceneParts.h"

namespace warpline {
namespace {

/// The part of the line from `from` to `to` that is near the view. Far-off ends would overflow a pixel coordinate.
std::optional<QLine> nearView(QPointF from, QPointF to, int width)
{
    const double low = 0;
    const double high = width;
    if (std::max(from.x(), to.x()) < low || std::min(from.x(), to.x()) > high)
        return std::nullopt;
    const auto clipped = [&](QPointF point) {
        const double x = std::clamp(point.x(), low, high);
        return (x == point.x() ? point : from + (to - from) * ((x - from.x()) / (to.x() - from.x()))).toPoint();
    };
    return QLine(clipped(from), clipped(to));
}

} // namespace

std::vector<DrawList::Layer> drawSelection(const Scene& scene, std::span<const Zone> zones)
{
    if (!scene.selection)
        return {};
    const Metrics& metrics = scene.metrics;
    const Theme& theme = scene.appearance.theme();
    const TimeAxis axis = scene.axis();
    const auto barsOf = [&](QRect area) { return DrawList::Layer{area.adjusted(metrics.headerWidth, 0, 0, 0)}; };
    std::vector layers{barsOf(zones.front().area), barsOf(zones.back().area),
                       barsOf(zones.front().area | zones.back().area)};

    std::optional<QPointF> call;
    std::map<std::size_t, QPointF> work;
    for (const Selection::Bar& bar : scene.selection->bars) {
        // A bar that is folded away, or nested too deep to be shown, is marked on the row that hides it.
        const std::optional<std::size_t> row = scene.opened->rowOf(bar.track);
        const PlacedRow* placed = row ? scene.layout->placeOf(*row) : nullptr;
        if (!placed)
            continue;
        const int depth = placed->row == row ? std::min(static_cast<int>(bar.depth), placed->lanes - 1) : 0;
        const int top = scene.topOf(*placed) + (depth * metrics.laneHeight);
        const int thickness = 2 * metrics.hairline;
        const int left = axis.columnOf(bar.range.start);
        const int width = std::max(axis.columnOf(bar.range.end) - left, metrics.hairline);
        layers[placed->isPinned ? 0 : 1].outline({left - thickness, top, width + (2 * thickness), metrics.laneHeight},
                                                 thickness, bar.isSelected ? theme.selected : theme.linked);
        // A line spans the launch latency: from the start of the call to the start of the work.
        const auto endAt = [&](int y) {
            return QPointF(axis.xOf(bar.range.start), placed->isPinned ? y : std::max(y, scene.scrollTop()));
        };
        if (bar.isCall)
            call = endAt(top + metrics.laneHeight);
        else if (!work.contains(bar.piece) || bar.track == scene.selection->pick->row)
            work[bar.piece] = endAt(top);
    }
    for (const auto& [piece, end] : work) {
        if (const std::optional<QLine> line = call ? nearView(*call, end, scene.size.width()) : std::nullopt)
            layers.back().lines.push_back({*line, theme.linked, (work.size() == 1 ? 2 : 1) * metrics.hairline});
    }
    return layers;
}

} // namespace warpline
