#include "widgets/timeline/RowLayout.h"

#include "widgets/OpenedTrace.h"

#include <QFontInfo>
#include <QFontMetrics>

#include <cmath>

namespace warpline {

Metrics::Metrics(const QFont& baseFont, double scale) : font(baseFont)
{
    const auto scaled = [&](double size) { return static_cast<int>(std::lround(size * scale)); };
    font.setPixelSize(scaled(QFontInfo(font).pixelSize()));
    const QFontMetrics text(font);
    hairline = std::max(static_cast<int>(scale), 1);
    padding = scaled(4);
    indent = scaled(12);
    laneHeight = text.height() + scaled(7);
    rulerHeight = laneHeight + padding;
    headerWidth = text.horizontalAdvance("GPU 0: NVIDIA H100 80GB HBM3") + (5 * indent);
    baseline = ((laneHeight - text.height()) / 2) + text.ascent();
}

RowLayout::RowLayout(const OpenedTrace& opened, const std::set<std::size_t>& folded, int laneHeight)
{
    const std::vector<Row>& rows = opened.rows;
    for (std::size_t index = 0; index < rows.size();) {
        const Row& row = rows[index];
        const auto isChild = [&](std::size_t other) { return other < rows.size() && rows[other].indent > row.indent; };
        const std::uint32_t depths = row.track ? opened.trace->tracks()[*row.track].depths : 1;
        const PlacedRow& placed =
            m_rows.emplace_back(PlacedRow{index, m_height, static_cast<int>(std::min<std::uint32_t>(depths, mostLanes)),
                                          isChild(index + 1), folded.contains(index)});
        m_height += placed.lanes * laneHeight;
        for (++index; placed.isFolded && isChild(index);)
            ++index;
    }
}

const PlacedRow* RowLayout::rowAt(int y) const
{
    if (y < 0 || y >= m_height)
        return nullptr;
    return &*std::prev(std::ranges::upper_bound(m_rows, y, {}, &PlacedRow::top));
}

} // namespace warpline
