#include "widgets/OpenedTrace.h"
#include "widgets/PathMarks.h"
#include "widgets/timeline/SceneParts.h"

namespace warpline {
namespace {

/// It costs a search for each stretch of pixels, however many ranges there are.
void addStrips(DrawList::Layer& layer, const TimeAxis& axis, std::span<const TimeRange> ranges, QRect lane, QRgb color)
{
    const std::size_t before = layer.fills.size();
    auto range = std::ranges::lower_bound(ranges, axis.range.start, {}, &TimeRange::end);
    while (range != ranges.end() && range->start <= axis.range.end) {
        const int left = std::max(axis.columnOf(range->start), axis.left);
        const int right = std::max(std::min(axis.columnOf(range->end), axis.left + axis.width), left + 1);
        const QRect strip(left, lane.top(), right - left, lane.height());
        if (layer.fills.size() > before && layer.fills.back().rect.right() + 1 >= left)
            layer.fills.back().rect |= strip;
        else
            layer.fills.push_back({strip, color});
        range = std::ranges::upper_bound(range + 1, ranges.end(), axis.timeAt(right), {}, &TimeRange::end);
    }
}

} // namespace

std::vector<DrawList::Layer> drawPath(const Scene& scene, std::span<const Zone> zones)
{
    // More turns than one in so many pixels would only shade the view.
    constexpr int pixelsForTurn = 8;
    if (!scene.path)
        return {};
    const Metrics& metrics = scene.metrics;
    const TimeAxis axis = scene.axis();
    const QRgb color = scene.appearance.theme().alarm;
    const int thickness = 4 * metrics.hairline;
    std::vector layers{layerOfBars(scene, zones.front().area), layerOfBars(scene, zones.back().area),
                       layerOfBars(scene, zones.front().area | zones.back().area)};
    std::vector<std::optional<int>> heights;
    for (std::size_t index = 0; index < scene.path->tracks.size(); ++index) {
        const std::optional<std::size_t> row = scene.opened->rowOf(scene.path->tracks[index]);
        const PlacedRow* placed = row ? scene.layout->placeOf(*row) : nullptr;
        const int top = placed ? scene.topOf(*placed) + metrics.laneHeight - thickness : 0;
        heights.push_back(placed ? std::optional(std::clamp(top, placed->isPinned ? 0 : scene.scrollTop(),
                                                            scene.size.height() + scene.scrollTop()))
                                 : std::nullopt);
        if (placed)
            addStrips(layers[placed->isPinned ? 0 : 1], axis, scene.path->ranges[index], {0, top, 1, thickness}, color);
    }
    const std::vector<PathMarks::Piece>& chain = scene.path->chain;
    const auto first =
        std::ranges::lower_bound(chain, axis.range.start, {}, [](const auto& each) { return each.range.end; });
    const auto last =
        std::ranges::upper_bound(chain, axis.range.end, {}, [](const auto& each) { return each.range.start; });
    for (auto piece = first; last - first < axis.width / pixelsForTurn && last - piece > 1; ++piece) {
        if (const auto [from, to] = std::pair(heights[piece->track], heights[piece[1].track]); from && to && from != to)
            layers.back().lines.push_back({{axis.columnOf(piece->range.end), *from + (thickness / 2),
                                            axis.columnOf(piece[1].range.start), *to + (thickness / 2)},
                                           color,
                                           metrics.hairline});
    }
    return layers;
}

} // namespace warpline
