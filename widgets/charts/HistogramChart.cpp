#include "widgets/charts/HistogramChart.h"

#include "core/model/Units.h"
#include "widgets/Text.h"

#include <qcustomplot.h>

namespace warpline {
namespace {

/// Labels each tick in the unit that suits it: "2.5 µs".
template <typename Ticker>
class DurationTicker : public Ticker {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        constexpr std::array units{"ns", "µs", "ms", "s"};
        std::size_t unit = 0;
        for (; tick >= 1000 && unit + 1 < units.size(); ++unit)
            tick /= 1000;
        return QString::number(tick, 'g', 7) + " " + units[unit];
    }
};

class CountTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override
    {
        return std::max(std::round(QCPAxisTicker::getTickStep(range)), 1.0);
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        return plainText(formatCount(static_cast<std::uint64_t>(std::max(tick, 0.0))));
    }
};

void styleAxis(QCPAxis& axis, const QString& label, const HistogramShot& shot)
{
    const Theme& theme = shot.appearance.theme();
    axis.setLabel(label);
    axis.setLabelFont(shot.font);
    axis.setTickLabelFont(shot.font);
    axis.setLabelColor(QColor(theme.faintText));
    axis.setTickLabelColor(QColor(theme.faintText));
    axis.setLabelPadding(2);
    axis.setBasePen(QPen(QColor(theme.border)));
    axis.setTickPen(QPen(QColor(theme.border)));
    axis.setTickLength(0, 4);
    axis.setSubTicks(false);
    axis.grid()->setPen(QPen(QColor(theme.gridLine)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

void addMark(QCustomPlot& plot, double duration, const HistogramShot& shot)
{
    const QColor color(shot.appearance.theme().linked);
    auto* line = new QCPItemStraightLine(&plot);
    line->point1->setCoords(duration, 0);
    line->point2->setCoords(duration, 1);
    line->setPen(QPen(color, 2));
    const std::vector<double>& edges = shot.histogram.edges;
    auto* label = new QCPItemText(&plot);
    label->position->setCoords(duration, plot.yAxis->range().upper);
    label->setPositionAlignment(Qt::AlignTop | (duration < edges[edges.size() / 2] ? Qt::AlignLeft : Qt::AlignRight));
    label->setPadding({4, 0, 4, 0});
    label->setText("this one");
    label->setFont(shot.font);
    label->setColor(color);
}

void drawHistogram(QCustomPlot& plot, const HistogramShot& shot, int width)
{
    constexpr int widthPerTick = 110;
    const Histogram& histogram = shot.histogram;
    plot.clearItems();
    plot.setBackground(QColor(shot.appearance.theme().background));
    if (histogram.counts.empty())
        return;
    styleAxis(*plot.xAxis, "Duration of " + plainText(formatCount(histogram.total.count, "launch", "launches")), shot);
    styleAxis(*plot.yAxis, "Launches", shot);
    plot.xAxis->grid()->setVisible(false);
    plot.xAxis->setScaleType(histogram.isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    if (histogram.isLogarithmic)
        plot.xAxis->setTicker(QSharedPointer<DurationTicker<QCPAxisTickerLog>>::create());
    else
        plot.xAxis->setTicker(QSharedPointer<DurationTicker<QCPAxisTicker>>::create());
    plot.xAxis->ticker()->setTickCount(std::max(width / widthPerTick, 2));
    plot.xAxis->setRange(histogram.edges.front(), histogram.edges.back());
    plot.xAxis->scaleRange(1.08);
    plot.yAxis->setTicker(QSharedPointer<CountTicker>::create());
    plot.yAxis->ticker()->setTickCount(3);
    const auto tallest = static_cast<double>(std::ranges::max(histogram.counts));
    plot.yAxis->setRange(0, tallest * 1.2);
    plot.axisRect()->setMinimumMargins({0, 6, 22, 0});

    for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
        if (histogram.counts[bin] == 0)
            continue;
        auto* bar = new QCPItemRect(&plot);
        // A lone outlier among millions is what one looks for, so it keeps some height.
        bar->topLeft->setCoords(histogram.edges[bin],
                                std::max(static_cast<double>(histogram.counts[bin]), tallest / 30));
        bar->bottomRight->setCoords(histogram.edges[bin + 1], 0);
        bar->setBrush(QColor(shot.color));
        bar->setPen(QPen(QColor(shot.appearance.theme().background), 0.5));
    }
    if (shot.marked)
        addMark(plot, std::max(static_cast<double>(*shot.marked), histogram.edges.front()), shot);
}

} // namespace

HistogramChart::HistogramChart(QWidget* parent) : QWidget(parent)
{
    setAccessibleName("Durations of the kernel's launches");
    setFixedHeight(10 * fontMetrics().height());
    (new QVBoxLayout(this))->setContentsMargins({});
}

void HistogramChart::present(const HistogramShot& shot)
{
    m_shot = shot;
    if (!m_plot) {
        m_plot = new QCustomPlot;
        m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
        m_plot->setFocusPolicy(Qt::NoFocus);
        layout()->addWidget(m_plot);
    }
    drawHistogram(*m_plot, shot, std::max(width(), parentWidget()->width()));
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

Picture pictureOf(const HistogramShot& shot, QSize size, double scale)
{
    return {size * scale, scale, [original = shot, size, scale](QPaintDevice& device) {
                // A size in points would be scaled by the device's resolution as well.
                HistogramShot drawn = original;
                drawn.font.setPixelSize(QFontInfo(drawn.font).pixelSize());
                QCustomPlot plot;
                drawHistogram(plot, drawn, size.width());
                QFont bold = drawn.font;
                bold.setBold(true);
                auto* title = new QCPTextElement(
                    &plot, QFontMetrics(bold).elidedText(drawn.title, Qt::ElideMiddle, size.width() * 9 / 10), bold);
                title->setTextColor(QColor(drawn.appearance.theme().text));
                title->setMargins({0, 6, 0, 0});
                plot.plotLayout()->insertRow(0);
                plot.plotLayout()->addElement(0, 0, title);
                QCPPainter painter(&device);
                painter.setMode(QCPPainter::pmNonCosmetic);
                painter.setMode(QCPPainter::pmVectorized);
                painter.scale(scale, scale);
                plot.toPainter(&painter, size.width(), size.height());
            }};
}

} // namespace warpline
