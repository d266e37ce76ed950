#include "widgets/timeline/DrawList.h"

#include <QPainter>

namespace warpline {

void DrawList::Layer::outline(QRect rect, int thickness, QRgb color)
{
    fills.push_back({{rect.left(), rect.top(), rect.width(), thickness}, color});
    fills.push_back({{rect.left(), rect.bottom() + 1 - thickness, rect.width(), thickness}, color});
    fills.push_back({{rect.left(), rect.top(), thickness, rect.height()}, color});
    fills.push_back({{rect.right() + 1 - thickness, rect.top(), thickness, rect.height()}, color});
}

void DrawList::paint(QPainter& painter) const
{
    QFont bold = font;
    bold.setBold(true);
    for (const Layer& layer : layers) {
        painter.setClipRect(layer.clip);
        painter.setRenderHint(QPainter::Antialiasing, false);
        for (const Fill& fill : layer.fills)
            painter.fillRect(fill.rect, QColor(fill.color));
        for (const Text& text : layer.texts) {
            painter.setFont(text.isBold ? bold : font);
            painter.setPen(QColor(text.color));
            painter.drawText(text.baseline, text.text);
        }
        painter.setRenderHint(QPainter::Antialiasing, true);
        for (const Line& line : layer.lines) {
            painter.setPen(QPen(QColor(line.color), line.width));
            painter.drawLine(line.line);
        }
    }
}

} // namespace warpline
