#include "widgets/timeline/Scene.h"

#include "core/model/Units.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/timeline/Bars.h"
#include "widgets/timeline/Palette.h"

#include <map>

namespace warpline {
namespace {

using Layer = DrawList::Layer;

QRect rowArea(const Scene& scene)
{
    return {0, scene.metrics.rulerHeight, scene.size.width(), scene.size.height() - scene.metrics.rulerHeight};
}

QRect barArea(const Scene& scene)
{
    return rowArea(scene).adjusted(scene.metrics.headerWidth, 0, 0, 0);
}

std::span<const PlacedRow> visibleRows(const Scene& scene)
{
    const PlacedRow* first = scene.rowAt(scene.metrics.rulerHeight);
    const PlacedRow* last = scene.rowAt(scene.size.height() - 1);
    if (!first)
        return {};
    return {first, last ? last + 1 : scene.layout->rows().data() + scene.layout->rows().size()};
}

struct Ticks {
    Time step = 1;
    std::vector<Time> times;
    Time magnitude = 0;

    QString label(Time time) const { return QString::fromStdString(formatMoment(time, step, magnitude)); }
};

/// As many as there is room to label.
Ticks ticksOf(const Scene& scene)
{
    const QFontMetrics text(scene.metrics.font);
    Ticks ticks{.magnitude = std::max(std::abs(scene.range.start), std::abs(scene.range.end))};
    ticks.step = scene.axis().tickStep(text.horizontalAdvance("000.0 ms"));
    ticks.step =
        scene.axis().tickStep(text.horizontalAdvance(ticks.label(scene.range.end)) + (8 * scene.metrics.padding));
    ticks.times = scene.axis().ticks(ticks.step);
    return ticks;
}

Layer drawBackground(const Scene& scene, const Ticks& ticks)
{
    const Metrics& metrics = scene.metrics;
    const int width = scene.size.width();
    Layer layer{rowArea(scene)};
    layer.fills.push_back({layer.clip, palette::background});
    layer.fills.push_back({{0, 0, metrics.headerWidth, scene.size.height()}, palette::headerBackground});
    for (const Time tick : ticks.times)
        layer.fills.push_back(
            {{scene.axis().columnOf(tick), 0, metrics.hairline, scene.size.height()}, palette::gridLine});
    for (const PlacedRow& placed : visibleRows(scene)) {
        const Row& row = scene.opened->rows[placed.row];
        const QRect band(0, scene.topOf(placed), width, placed.lanes * metrics.laneHeight);
        if (!row.track)
            layer.fills.push_back({band, row.indent == 0 ? palette::headingBand : palette::subheadingBand});
        layer.fills.push_back({{0, band.bottom() + 1 - metrics.hairline, width, metrics.hairline}, palette::gridLine});
    }
    layer.fills.push_back(
        {{metrics.headerWidth - metrics.hairline, 0, metrics.hairline, scene.size.height()}, palette::border});
    return layer;
}

/// A triangle that points right when folded and down when not.
void drawFoldMark(Layer& layer, QPoint centre, int radius, bool isFolded)
{
    for (int step = 0; step < radius; ++step) {
        const int half = radius - step;
        const int along = step - (radius / 2);
        layer.fills.push_back({isFolded ? QRect(centre.x() + along, centre.y() - half, 1, 2 * half)
                                        : QRect(centre.x() - half, centre.y() + along, 2 * half, 1),
                               palette::faintText});
    }
}

Layer drawTitles(const Scene& scene)
{
    const Metrics& metrics = scene.metrics;
    Layer layer{rowArea(scene)};
    for (const PlacedRow& placed : visibleRows(scene)) {
        const Row& row = scene.opened->rows[placed.row];
        const int top = scene.topOf(placed);
        const int left = metrics.padding + ((row.indent + 1) * metrics.indent);
        if (placed.hasChildren)
            drawFoldMark(layer, {left - (metrics.indent * 2 / 3), top + (metrics.laneHeight / 2)}, metrics.padding,
                         placed.isFolded);

        QFont font = metrics.font;
        font.setBold(row.indent == 0);
        const QFontMetrics text(font);
        int right = metrics.headerWidth - (2 * metrics.padding);
        const std::uint32_t depths = row.track ? scene.opened->trace->tracks()[*row.track].depths : 0;
        const QString note = depths > RowLayout::mostLanes
                                 ? QString("%1 of %2 levels").arg(RowLayout::mostLanes).arg(depths)
                                 : plainText(row.note);
        if (!note.isEmpty()) {
            right -= text.horizontalAdvance(note);
            layer.texts.push_back({{right, top + metrics.baseline}, note, palette::faintText});
            right -= metrics.padding;
        }
        layer.texts.push_back({{left, top + metrics.baseline},
                               text.elidedText(plainText(row.title), Qt::ElideMiddle, right - left),
                               palette::text,
                               font.bold()});
    }
    return layer;
}

Layer drawBars(const Scene& scene)
{
    const Trace& trace = *scene.opened->trace;
    const int level = levelFor(scene.axis().nanosecondsPerPixel());
    Layer layer{barArea(scene)};
    BarPainter painter(trace, scene.axis(), scene.metrics, layer);
    for (const PlacedRow& placed : visibleRows(scene)) {
        const std::optional<TrackId> track = scene.opened->rows[placed.row].track;
        if (!track)
            continue;
        for (const TraceLane& lane : trace.tracks()[*track].lanes) {
            if (lane.depth < static_cast<std::uint32_t>(placed.lanes)) {
                painter.drawLane(spansIn(trace, lane, scene.range, level),
                                 scene.topOf(placed) + (static_cast<int>(lane.depth) * scene.metrics.laneHeight));
            }
        }
    }
    return layer;
}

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

/// A bar that is folded away, or nested too deep to be shown, is marked on the row that hides it.
int topOfBar(const Scene& scene, const Selection::Bar& bar)
{
    const std::vector<Row>& rows = scene.opened->rows;
    const auto row = static_cast<std::size_t>(std::ranges::find(rows, bar.track, &Row::track) - rows.begin());
    const PlacedRow& placed = *std::prev(std::ranges::upper_bound(scene.layout->rows(), row, {}, &PlacedRow::row));
    const int depth = placed.row == row ? std::min(static_cast<int>(bar.depth), placed.lanes - 1) : 0;
    return scene.topOf(placed) + (depth * scene.metrics.laneHeight);
}

Layer drawSelection(const Scene& scene)
{
    Layer layer{barArea(scene)};
    if (!scene.selection)
        return layer;
    const Metrics& metrics = scene.metrics;
    const TimeAxis axis = scene.axis();

    std::optional<QPointF> call;
    std::map<std::size_t, QPointF> work;
    for (const Selection::Bar& bar : scene.selection->bars) {
        const int top = topOfBar(scene, bar);
        const int thickness = 2 * metrics.hairline;
        const int left = axis.columnOf(bar.range.start);
        const int width = std::max(axis.columnOf(bar.range.end) - left, metrics.hairline);
        layer.outline({left - thickness, top, width + (2 * thickness), metrics.laneHeight}, thickness,
                      bar.isSelected ? palette::selected : palette::linked);
        // A line spans the launch latency: from the start of the call to the start of the work.
        const double x = axis.xOf(bar.range.start);
        if (bar.isCall)
            call = QPointF(x, top + metrics.laneHeight);
        else if (!work.contains(bar.piece) || bar.track == scene.selection->clickedTrack)
            work[bar.piece] = QPointF(x, top);
    }
    for (const auto& [piece, end] : work) {
        if (const std::optional<QLine> line = call ? nearView(*call, end, scene.size.width()) : std::nullopt)
            layer.lines.push_back({*line, palette::linked, (work.size() == 1 ? 2 : 1) * metrics.hairline});
    }
    return layer;
}

Layer drawRuler(const Scene& scene, const Ticks& ticks)
{
    const Metrics& metrics = scene.metrics;
    const QFontMetrics text(metrics.font);
    Layer layer{{0, 0, scene.size.width(), metrics.rulerHeight}};
    layer.fills.push_back({layer.clip, palette::headerBackground});
    layer.fills.push_back(
        {{0, metrics.rulerHeight - metrics.hairline, scene.size.width(), metrics.hairline}, palette::border});
    const int baseline = metrics.baseline + (metrics.padding / 2);
    layer.texts.push_back({{metrics.padding + metrics.indent, baseline},
                           QString::fromStdString(formatDuration(scene.range.duration()) + " in view"),
                           palette::faintText});
    for (const Time tick : ticks.times) {
        const int x = scene.axis().columnOf(tick);
        const QString label = ticks.label(tick);
        layer.fills.push_back({{x, metrics.padding, metrics.hairline, metrics.laneHeight}, palette::border});
        if (x + metrics.padding + text.horizontalAdvance(label) <= scene.size.width())
            layer.texts.push_back({{x + metrics.padding, baseline}, label, palette::text});
    }
    return layer;
}

} // namespace

DrawList Scene::draw() const
{
    const Ticks ticks = ticksOf(*this);
    DrawList list{metrics.font};
    list.layers.push_back(drawBackground(*this, ticks));
    list.layers.push_back(drawTitles(*this));
    list.layers.push_back(drawBars(*this));
    list.layers.push_back(drawSelection(*this));
    list.layers.push_back(drawRuler(*this, ticks));
    return list;
}

} // namespace warpline
