#pragma once

#include "widgets/charts/Chart.h"

class QCPAxis;
class QCPAxisRect;
class QCPItemPosition;

namespace warpline {

/// One pair of axes on a canvas, in the theme's colours, and what charts put on it.
class Axes {
public:
    enum class Scale { Count, Percent, Duration, LogDuration };

    /// It takes one cell of a grid.
    explicit Axes(const Canvas& canvas, int row = 0, int column = 0);

    /// `width` is the room in pixels, which decides how many ticks there are.
    void setX(const QString& label, Scale scale, double from, double to, int width);
    void setY(const QString& label, Scale scale, double to);

    /// Corners in the axes' units.
    void addBar(QPointF corner, QPointF opposite, QRgb color);
    /// In a column of its own, on the right.
    void addLegend(const std::vector<std::pair<QRgb, QString>>& entries);
    /// An upright line with a label at its top, on the side that has more room.
    void addMark(double x, const QString& label, QRgb color);

private:
    void setAxis(QCPAxis& axis, const QString& label, Scale scale) const;
    void place(QCPItemPosition& position, QPointF point) const;

    const Canvas& m_canvas;
    QCPAxisRect* m_area;
};

} // namespace warpline
