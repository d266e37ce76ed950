#include "widgets/timeline/Bars.h"

#include "core/model/Names.h"
#include "core/store/Trace.h"
#include "widgets/Text.h"
#include "widgets/timeline/Palette.h"

#include <cmath>

namespace warpline {
namespace {

constexpr double narrowestBar = 3;
/// Steps of busyness, so that neighbouring columns often agree and become one rectangle.
constexpr int busySteps = 8;
constexpr double paleShare = 0.55;
/// No bar has room for more, and measuring text is the costliest part of a frame.
constexpr std::size_t longestLabel = 300;

} // namespace

BarPainter::BarPainter(const Trace& trace, const TimeAxis& axis, const Metrics& metrics, DrawList::Layer& layer)
    : m_trace(trace), m_axis(axis), m_metrics(metrics), m_layer(layer), m_text(metrics.font)
{
}

void BarPainter::drawLane(std::span<const Span> spans, int top)
{
    const int inset = 2 * m_metrics.hairline;
    const QRect lane(m_axis.left, top + inset, m_axis.width, m_metrics.laneHeight - (2 * inset));
    const double shortestBar = narrowestBar * m_axis.nanosecondsPerPixel();
    m_columns.clear();
    for (const Span& span : spans) {
        if (span.count == 1 && static_cast<double>(span.busy) >= shortestBar)
            drawBar(span, lane);
        else
            addToColumns(span);
    }
    drawColumns(lane);
}

const BarPainter::Look& BarPainter::lookOf(SignatureId id)
{
    const auto [entry, isNew] = m_looks.try_emplace(id);
    if (isNew) {
        const Signature& signature = m_trace.signature(id);
        const std::string_view name = m_trace.text(signature.name);
        entry->second = {palette::colorOf(signature, name),
                         (signature.kind == EventKind::Kernel ? bareName(name) : name).substr(0, longestLabel)};
    }
    return entry->second;
}

void BarPainter::drawBar(const Span& span, QRect lane)
{
    const Look& look = lookOf(span.signature);
    QRect bar = lane;
    bar.setLeft(m_axis.columnOf(span.start));
    bar.setRight(m_axis.columnOf(span.end) - 1);
    m_layer.fills.push_back({bar, look.color});
    // The darker edge tells bars apart that touch.
    m_layer.fills.push_back(
        {{bar.topLeft(), QSize(m_metrics.hairline, bar.height())}, palette::blend(look.color, palette::selected, 0.7)});

    const QRect room = bar.intersected(lane).adjusted(m_metrics.padding, 0, -m_metrics.padding / 2, 0);
    if (room.width() >= 4 * m_text.averageCharWidth()) {
        m_layer.texts.push_back({{room.left(), lane.top() - (2 * m_metrics.hairline) + m_metrics.baseline},
                                 m_text.elidedText(plainText(look.label), Qt::ElideRight, room.width()),
                                 palette::textOn(look.color)});
    }
}

void BarPainter::addToColumns(const Span& span)
{
    m_columns.resize(static_cast<std::size_t>(m_axis.width));
    const double from = m_axis.xOf(span.start) - m_axis.left;
    const double to = m_axis.xOf(span.end) - m_axis.left;
    const double density =
        span.busy == 0 ? 0 : static_cast<double>(span.busy) / static_cast<double>(span.range().duration());
    const int last = std::min(static_cast<int>(to), m_axis.width - 1);
    for (int x = std::clamp(static_cast<int>(from), 0, m_axis.width - 1); x <= last; ++x) {
        Column& column = m_columns[static_cast<std::size_t>(x)];
        const double share = density * std::max(std::min<double>(to, x + 1) - std::max<double>(from, x), 0.0);
        column.busy += share;
        if (share > column.weight) {
            column.weight = share;
            column.signature = span.signature;
        }
    }
}

void BarPainter::drawColumns(QRect lane)
{
    const auto appearance = [&](const Column& column) {
        if (column.weight < 0)
            return std::pair(QRgb{0}, 0);
        // An instant is never busy, and would only ever be pale.
        const int steps =
            column.busy == 0 ? busySteps : static_cast<int>(std::ceil(std::min(column.busy, 1.0) * busySteps));
        return std::pair(lookOf(column.signature).color, steps);
    };
    const auto isEmpty = [&](std::size_t index) { return index >= m_columns.size() || m_columns[index].weight < 0; };
    for (std::size_t first = 0, end = 0; first < m_columns.size(); first = end) {
        const auto run = appearance(m_columns[first]);
        for (end = first + 1; end < m_columns.size() && appearance(m_columns[end]) == run;)
            ++end;
        const auto [color, steps] = run;
        if (steps == 0)
            continue;
        const int left = lane.left() + static_cast<int>(first);
        const int width = std::max(static_cast<int>(end - first), m_metrics.hairline);
        // A lone mark in full colour cannot be mistaken for a busy stretch, and a pale one is easy to miss.
        const bool isLone = end - first <= 2 && isEmpty(first - 1) && isEmpty(end);
        const int pale = isLone ? 0 : lane.height() * (busySteps - steps) / busySteps;
        if (pale > 0)
            m_layer.fills.push_back(
                {{left, lane.top(), width, pale}, palette::blend(color, palette::background, paleShare)});
        m_layer.fills.push_back({{left, lane.top() + pale, width, lane.height() - pale}, color});
    }
}

} // namespace warpline
