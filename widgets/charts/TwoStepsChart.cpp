#include "widgets/charts/TwoStepsChart.h"

#include "core/base/Units.h"
#include "core/model/Names.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/charts/Axes.h"

#include <QFontMetrics>

#include <map>

namespace warpline {
namespace {

constexpr double halfOfBar = 0.36;

class TwoSteps {
public:
    TwoSteps(std::array<StepPicture, 2> steps, std::vector<std::pair<std::size_t, std::size_t>> matches)
        : m_steps(std::move(steps)), m_matches(std::move(matches))
    {
        constexpr std::size_t mostJoined = 24;
        for (const std::size_t side : {0U, 1U})
            placeStreams(side);
        const auto weightOf = [&](const auto& match) {
            return std::max(m_steps[0].bars[match.first].range.duration(),
                            m_steps[1].bars[match.second].range.duration());
        };
        std::ranges::stable_sort(m_matches, std::greater(), weightOf);
        m_matches.resize(std::min(m_matches.size(), mostJoined));
    }

    void draw(const Canvas& canvas) const
    {
        const auto length = static_cast<double>(std::max({m_steps[0].length, m_steps[1].length, Time{1}}));
        const int width = canvas.size.width() * 4 / 5;
        Axes axes(canvas);
        axes.setX("Time in the step", Axes::Scale::Duration, 0, length * 1.12, width);
        axes.setRows(m_rows);
        for (const auto& [upper, lower] : m_matches)
            axes.addLine(
                {areaOf(0, upper).center() + QPointF(0, halfOfBar), areaOf(1, lower).center() - QPointF(0, halfOfBar)},
                blend(m_steps[0].bars[upper].color, canvas.theme.background, 0.7), 1);
        for (const std::size_t side : {0U, 1U}) {
            drawBars(canvas, axes, side, width / (length * 1.12));
            const auto end = static_cast<double>(m_steps.at(side).length);
            const auto [first, last] = m_spans.at(side);
            axes.addLine({{end, first - 0.5}, {end, last + 0.5}}, canvas.theme.text, 1);
            if (m_steps.at(side).showsLength)
                axes.addText({end, (first + last) / 2}, " " + plainText(formatDuration(end)),
                             Qt::AlignLeft | Qt::AlignVCenter, canvas.theme.text);
        }
    }

private:
    /// The busiest have rows of their own.
    void placeStreams(std::size_t side)
    {
        constexpr std::size_t mostRows = 4;
        std::map<std::uint32_t, Time> busy;
        for (const StepPicture::Bar& bar : m_steps.at(side).bars)
            busy[bar.stream] = saturatedSum(busy[bar.stream], bar.range.duration());
        std::vector<std::pair<std::uint32_t, Time>> streams(busy.begin(), busy.end());
        std::ranges::stable_sort(streams, std::greater(), [](const auto& each) { return each.second; });
        // In the same order on both sides.
        std::sort(streams.begin(), streams.begin() + static_cast<std::ptrdiff_t>(
                                                         streams.size() > mostRows ? mostRows - 1 : streams.size()));
        if (side == 1)
            m_rows.append(QString());
        const auto first = static_cast<double>(m_rows.size());
        const QString& title = m_steps.at(side).title;
        if (streams.size() <= 1)
            m_rows.append(title);
        for (std::size_t index = 0; index < streams.size(); ++index) {
            if (streams.size() > 1 && index < mostRows)
                m_rows.append(index + 1 == mostRows && streams.size() > mostRows
                                  ? title + ", other streams"
                                  : QString("%1, stream %2").arg(title).arg(streams[index].first));
            m_rowOfStream.at(side)[streams[index].first] = static_cast<double>(m_rows.size() - 1);
        }
        m_spans.at(side) = {first, static_cast<double>(m_rows.size() - 1)};
    }

    QRectF areaOf(std::size_t side, std::size_t index) const
    {
        const StepPicture::Bar& bar = m_steps.at(side).bars[index];
        return {static_cast<double>(bar.range.start), m_rowOfStream.at(side).at(bar.stream) - halfOfBar,
                static_cast<double>(bar.range.duration()), 2 * halfOfBar};
    }

    void drawBars(const Canvas& canvas, Axes& axes, std::size_t side, double pixelsPerNanosecond) const
    {
        constexpr int darkestForBlackText = 150;
        const std::vector<StepPicture::Bar>& bars = m_steps.at(side).bars;
        std::map<QRgb, std::vector<QRectF>> byColor;
        for (std::size_t index = 0; index < bars.size(); ++index)
            byColor[bars[index].color].push_back(areaOf(side, index));
        for (auto& [color, areas] : byColor)
            axes.addBars(std::move(areas), QColor(color));
        const QFontMetrics letters(canvas.font);
        for (std::size_t index = 0; index < bars.size(); ++index) {
            const QRectF area = areaOf(side, index);
            const auto room =
                static_cast<int>(std::min<double>(area.width() * pixelsPerNanosecond, canvas.size.width()));
            if (room >= 2)
                axes.addTarget(area.topLeft(), area.bottomRight(),
                               bars[index].name + '\n' + plainText(formatDuration(area.width())),
                               side == 1 ? index : m_steps[1].bars.size());
            if (room > 6 * letters.averageCharWidth())
                axes.addText(area.center(), letters.elidedText(bars[index].name, Qt::ElideRight, room - 8),
                             Qt::AlignCenter,
                             qGray(bars[index].color) > darkestForBlackText ? qRgb(0, 0, 0) : qRgb(255, 255, 255));
        }
    }

    std::array<StepPicture, 2> m_steps;
    std::vector<std::pair<std::size_t, std::size_t>> m_matches;
    QStringList m_rows;
    std::array<std::map<std::uint32_t, double>, 2> m_rowOfStream;
    std::array<std::pair<double, double>, 2> m_spans; ///< The first and last row of each.
};

} // namespace

void StepPicture::add(const OpenedTrace& opened, const Trace& trace, const Event& work, TimeRange range)
{
    constexpr std::size_t longestName = 200;
    const std::string& name = trace.nameOf(work);
    const std::string_view brief = opened.names.of(name);
    bars.push_back({range, trace.trackOf(work).stream, opened.colorOf(trace.signature(work.signature), name),
                    plainText((brief == name ? bareName(name) : brief).substr(0, longestName))});
}

Chart twoStepsChart(const QString& title, std::array<StepPicture, 2> steps,
                    std::vector<std::pair<std::size_t, std::size_t>> matches)
{
    return {title,
            {1100, 360},
            [all = std::make_shared<const TwoSteps>(std::move(steps), std::move(matches))](const Canvas& canvas) {
                all->draw(canvas);
            },
            "Lines join the longest work with its match."};
}

} // namespace warpline
