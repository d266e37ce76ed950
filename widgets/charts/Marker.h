#pragma once

#include <QColor>
#include <QPointF>

class QPainter;

namespace warpline {

/// What a series' points look like. Shapes tell series apart in grey print, and where they lie on each other.
struct Marker {
    enum class Shape { Circle, Up, Down, Diamond, Square, Cross };

    QRgb color = 0;
    Shape shape = Shape::Circle;
    bool isHollow = false;

    static Marker ofSeries(std::size_t index);

    /// `size` is the width of a circle that looks as large.
    void draw(QPainter& painter, QPointF centre, double size, QRgb background) const;
};

} // namespace warpline
