#pragma once

#include "widgets/Appearance.h"
#include "widgets/Picture.h"

#include <QWidget>

class QCustomPlot;

namespace warpline {

/// An empty plot, and all that a chart needs to know to fill it.
struct Canvas {
    QCustomPlot& plot;
    const Theme& theme;
    QFont font;
    QSize size;
};

/// A chart, described once for the window, for exports and for `warpline plot`.
struct Chart {
    QString title;
    QSize usualSize; ///< Of an export.
    std::function<void(const Canvas&)> draw;
    QString key;           ///< What its marks mean.
    double usualScale = 1; ///< Of a PNG.
    QStringList remarks;   ///< Below the key, in an export.
};

/// At this size, the text has 7 points in one column of a two-column paper, and at this scale a PNG has 400 dpi there.
constexpr QSize columnFigure{450, 420};
constexpr double printScale = 3;

/// The properties of a plot's item that make it a point to hover over and click.
constexpr const char* pointTip = "tip";
constexpr const char* pointNumber = "number";

class ChartView : public QWidget {
    Q_OBJECT

public:
    /// With Yes, it shows the title, and the key.
    enum class Titled : bool { No, Yes };

    explicit ChartView(Titled titled = Titled::No, QWidget* parent = nullptr);

    void present(Chart chart, const Appearance& appearance);
    const Chart& chart() const { return m_chart; }

    /// Where the point with that number is drawn, if it is.
    std::optional<QPointF> positionOf(std::size_t number) const;

Q_SIGNALS:
    void pointChosen(std::size_t number);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void redraw();
    const QObject* pointNear(QPointF position) const;

    Titled m_titled;
    Chart m_chart;
    Appearance m_appearance;
    QCustomPlot* m_plot = nullptr; ///< Made when it is first needed, to spare the start.
};

/// With its title. Call it on the GUI thread; the picture can then be rendered on any.
Picture pictureOf(const Chart& chart, const Appearance& appearance, QFont font, QSize size, double scale);

} // namespace warpline
