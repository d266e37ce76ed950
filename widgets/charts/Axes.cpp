#include "widgets/charts/Axes.h"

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
        return tick == 0 ? "0" : QString::number(tick, 'g', 7) + " " + units[unit];
    }
};

/// Over few decades, powers of ten alone would leave one label or none.
class RoundLogTicker : public QCPAxisTickerLog {
protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        const double decades = std::log10(range.upper / range.lower);
        if (decades > tickCount() * 0.75)
            return QCPAxisTickerLog::createTickVector(step, range);
        const std::vector<double> factors =
            decades * 3 <= tickCount() + 1 ? std::vector<double>{1, 2, 5} : std::vector<double>{1, 3};
        QVector<double> ticks;
        for (int power = static_cast<int>(std::floor(std::log10(range.lower))); std::pow(10, power) <= range.upper;
             ++power) {
            for (const double factor : factors)
                ticks.append(factor * std::pow(10, power));
        }
        return ticks;
    }
};

/// A swatch and its meaning.
class LegendEntry : public QCPAbstractLegendItem {
public:
    LegendEntry(QCPLegend* legend, QRgb color, QString text)
        : QCPAbstractLegendItem(legend), m_color(color), m_text(std::move(text))
    {
    }

protected:
    void draw(QCPPainter* painter) override
    {
        const int side = QFontMetrics(font()).ascent();
        painter->fillRect(QRect(rect().left(), rect().center().y() - (side / 2), side, side), QColor(m_color));
        painter->setFont(font());
        painter->setPen(textColor());
        painter->drawText(rect().left() + (side * 3 / 2), rect().center().y() + (side * 2 / 5), m_text);
    }
    QSize minimumOuterSizeHint() const override
    {
        const QFontMetrics text(font());
        return {text.horizontalAdvance(m_text) + (2 * text.ascent()), text.height()};
    }

private:
    QRgb m_color;
    QString m_text;
};

class CountTicker : public QCPAxisTicker {
public:
    explicit CountTicker(QString suffix) : m_suffix(std::move(suffix)) {}

protected:
    double getTickStep(const QCPRange& range) override
    {
        return std::max(std::round(QCPAxisTicker::getTickStep(range)), 1.0);
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        return plainText(formatCount(static_cast<std::uint64_t>(std::max(tick, 0.0)))) + m_suffix;
    }

private:
    QString m_suffix;
};

QSharedPointer<QCPAxisTicker> tickerFor(Axes::Scale scale)
{
    switch (scale) {
    case Axes::Scale::Duration: return QSharedPointer<DurationTicker<QCPAxisTicker>>::create();
    case Axes::Scale::LogDuration: return QSharedPointer<DurationTicker<RoundLogTicker>>::create();
    default: return QSharedPointer<CountTicker>::create(scale == Axes::Scale::Percent ? "%" : "");
    }
}

} // namespace

Axes::Axes(const Canvas& canvas, int row, int column) : m_canvas(canvas), m_area(new QCPAxisRect(&canvas.plot))
{
    canvas.plot.plotLayout()->addElement(row, column, m_area);
    m_area->setMinimumMargins({0, 6, 22, 0});
    for (QCPAxis* axis : m_area->axes()) {
        axis->setLayer("axes");
        axis->grid()->setLayer("grid");
    }
}

void Axes::setAxis(QCPAxis& axis, const QString& label, Scale scale) const
{
    const Theme& theme = m_canvas.theme;
    axis.setLabel(label);
    axis.setLabelFont(m_canvas.font);
    axis.setTickLabelFont(m_canvas.font);
    axis.setLabelColor(QColor(theme.faintText));
    axis.setTickLabelColor(QColor(theme.faintText));
    axis.setLabelPadding(2);
    axis.setBasePen(QPen(QColor(theme.border)));
    axis.setTickPen(QPen(QColor(theme.border)));
    axis.setTickLength(0, 4);
    axis.setSubTicks(false);
    axis.grid()->setPen(QPen(QColor(theme.gridLine)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
    axis.setScaleType(scale == Scale::LogDuration ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setTicker(tickerFor(scale));
}

void Axes::setX(const QString& label, Scale scale, double from, double to, int width)
{
    constexpr int widthPerTick = 110;
    QCPAxis& axis = *m_area->axis(QCPAxis::atBottom);
    setAxis(axis, label, scale);
    axis.grid()->setVisible(false);
    axis.ticker()->setTickCount(std::max(width / widthPerTick, scale == Scale::LogDuration ? 3 : 2));
    axis.setRange(from, to);
}

void Axes::setY(const QString& label, Scale scale, double to)
{
    QCPAxis& axis = *m_area->axis(QCPAxis::atLeft);
    setAxis(axis, label, scale);
    axis.ticker()->setTickCount(3);
    axis.setRange(0, to);
}

void Axes::place(QCPItemPosition& position, QPointF point) const
{
    position.setAxisRect(m_area);
    position.setAxes(m_area->axis(QCPAxis::atBottom), m_area->axis(QCPAxis::atLeft));
    position.setType(QCPItemPosition::ptPlotCoords);
    position.setCoords(point);
}

void Axes::addBar(QPointF corner, QPointF opposite, QRgb color)
{
    auto* bar = new QCPItemRect(&m_canvas.plot);
    bar->setClipAxisRect(m_area);
    place(*bar->topLeft, corner);
    place(*bar->bottomRight, opposite);
    bar->setBrush(QColor(color));
    bar->setPen(QPen(QColor(m_canvas.theme.background), 0.5));
}

void Axes::addLegend(const std::vector<std::pair<QRgb, QString>>& entries)
{
    auto* legend = new QCPLegend;
    QCPLayoutGrid& page = *m_canvas.plot.plotLayout();
    page.addElement(0, page.columnCount(), legend);
    page.setColumnStretchFactor(page.columnCount() - 1, 0.001);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setFont(m_canvas.font);
    legend->setTextColor(QColor(m_canvas.theme.text));
    legend->setRowSpacing(0);
    const int line = QFontMetrics(m_canvas.font).height();
    const int rows = std::clamp((m_canvas.size.height() / line) - 3, 1, std::max(static_cast<int>(entries.size()), 1));
    legend->setWrap(rows);
    legend->setMaximumSize(QWIDGETSIZE_MAX, rows * line * 3 / 2);
    for (const auto& [color, text] : entries)
        legend->addItem(new LegendEntry(legend, color, text));
}

void Axes::addMark(double x, const QString& label, QRgb color)
{
    const double top = m_area->axis(QCPAxis::atLeft)->range().upper;
    auto* line = new QCPItemLine(&m_canvas.plot);
    line->setClipAxisRect(m_area);
    place(*line->start, {x, 0});
    place(*line->end, {x, top});
    line->setPen(QPen(QColor(color), 2));

    const QCPAxis& axis = *m_area->axis(QCPAxis::atBottom);
    const QCPRange range = axis.range();
    const double middle =
        axis.scaleType() == QCPAxis::stLogarithmic ? std::sqrt(range.lower * range.upper) : range.center();
    auto* text = new QCPItemText(&m_canvas.plot);
    text->setClipAxisRect(m_area);
    place(*text->position, {x, top});
    text->setPositionAlignment(Qt::AlignTop | (x < middle ? Qt::AlignLeft : Qt::AlignRight));
    text->setPadding({4, 0, 4, 0});
    text->setText(label);
    text->setFont(m_canvas.font);
    text->setColor(QColor(color));
}

} // namespace warpline
