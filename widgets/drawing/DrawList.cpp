#include "widgets/drawing/DrawList.h"

#include "widgets/drawing/BothHalves.h"

#include <QPainter>

#include <algorithm>
#include <cwchar>
#include <optional>
#include <utility>

namespace warpline {
namespace {

static_assert(sizeof(wchar_t) == sizeof(QRgb));

void paintTextsAndLines(QPainter& painter, const DrawList::Layer& layer, const QFont& font, QRect clip)
{
    if (layer.texts.empty() && layer.lines.empty())
        return;
    QFont bold = font;
    bold.setBold(true);
    painter.save();
    painter.setClipRect(clip);
    std::optional<bool> isBold;
    const QRect reach = clip.adjusted(0, -font.pixelSize(), 0, 2 * font.pixelSize());
    for (const DrawList::Text& text : layer.texts) {
        if (text.baseline.y() < reach.top() || text.baseline.y() > reach.bottom())
            continue;
        if (std::exchange(isBold, text.isBold) != text.isBold)
            painter.setFont(text.isBold ? bold : font);
        painter.setPen(QColor(text.color));
        painter.drawText(text.baseline, text.text);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (const DrawList::Line& line : layer.lines) {
        painter.setPen(QPen(QColor(line.color), line.width));
        painter.drawLine(line.line);
    }
    painter.restore();
}

/// `image` is the `band` of the picture.
void paintBand(const DrawList& list, QImage image, QRect band)
{
    auto* pixels = reinterpret_cast<QRgb*>(image.bits());
    const qsizetype stride = image.bytesPerLine() / static_cast<qsizetype>(sizeof(QRgb));
    QPainter painter(&image);
    painter.translate(0, -band.top());
    for (const DrawList::Layer& layer : list.layers) {
        const QRect clip = layer.clip & band;
        for (const DrawList::Fill& fill : layer.fills) {
            const int left = std::max(fill.rect.left(), clip.left());
            const int width = std::min(fill.rect.right(), clip.right()) + 1 - left;
            const int bottom = width > 0 ? std::min(fill.rect.bottom(), clip.bottom()) : -1;
            const int top = std::max(fill.rect.top(), clip.top());
            const QRgb color = fill.color;
            if (width == 1) { // As most are.
                for (int y = top; y <= bottom; ++y)
                    pixels[((y - band.top()) * stride) + left] = color;
            } else if (width >= 16) { // Compilers do not vectorise the loop below unless they are told to.
                for (int y = top; y <= bottom; ++y)
                    std::wmemset(reinterpret_cast<wchar_t*>(pixels + ((y - band.top()) * stride) + left),
                                 static_cast<wchar_t>(color), static_cast<std::size_t>(width));
            } else {
                for (int y = top; y <= bottom; ++y)
                    std::fill_n(pixels + ((y - band.top()) * stride) + left, width, color);
            }
        }
        paintTextsAndLines(painter, layer, list.font, clip);
    }
}

} // namespace

void DrawList::Layer::outline(QRect rect, int thickness, QRgb color)
{
    fills.push_back({{rect.left(), rect.top(), rect.width(), thickness}, color});
    fills.push_back({{rect.left(), rect.bottom() + 1 - thickness, rect.width(), thickness}, color});
    fills.push_back({{rect.left(), rect.top(), thickness, rect.height()}, color});
    fills.push_back({{rect.right() + 1 - thickness, rect.top(), thickness, rect.height()}, color});
}

void DrawList::paint(QPainter& painter) const
{
    for (const Layer& layer : layers) {
        // Cut to size here, since Qt's SVG writer ignores clipping.
        for (const Fill& fill : layer.fills) {
            if (const QRect rect = fill.rect & layer.clip; !rect.isEmpty())
                painter.fillRect(rect, QColor(fill.color));
        }
        paintTextsAndLines(painter, layer, font, layer.clip);
    }
}

void DrawList::paint(QImage& image) const
{
    uchar* bytes = image.bits();
    doBothHalves([&](int half) {
        const int top = half * image.height() / 2;
        const QRect band(0, top, image.width(), ((half + 1) * image.height() / 2) - top);
        if (!band.isEmpty())
            paintBand(*this,
                      {bytes + (top * image.bytesPerLine()), band.width(), band.height(), image.bytesPerLine(),
                       image.format()},
                      band);
    });
}

} // namespace warpline
