#pragma once

#include "core/analysis/Histogram.h"
#include "widgets/Appearance.h"
#include "widgets/Picture.h"

#include <QWidget>

class QCustomPlot;

namespace warpline {

/// All that the chart of a kernel's durations shows.
struct HistogramShot {
    Histogram histogram;
    QString title;
    std::optional<Time> marked; ///< One launch's duration.
    Appearance appearance;
    QFont font;
    QRgb color = 0;
};

class HistogramChart : public QWidget {
public:
    explicit HistogramChart(QWidget* parent = nullptr);

    void present(const HistogramShot& shot);
    const HistogramShot& shot() const { return m_shot; }

private:
    HistogramShot m_shot;
    QCustomPlot* m_plot = nullptr; ///< Made when it is first needed, to spare the start.
};

/// With its title. It must be rendered on the GUI thread.
Picture pictureOf(const HistogramShot& shot, QSize size, double scale);

} // namespace warpline
