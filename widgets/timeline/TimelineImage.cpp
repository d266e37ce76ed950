#include "widgets/timeline/TimelineImage.h"

#include "core/model/Error.h"
#include "widgets/timeline/Palette.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>

namespace warpline {
namespace {

/// Many image viewers stop a little above this.
constexpr int tallestPicture = 16'000;

DrawList::Layer noteOnRowsLeftOut(const Scene& scene)
{
    const Metrics& metrics = scene.metrics;
    const PlacedRow* firstCut = scene.rowAt(scene.size.height() - metrics.laneHeight);
    const auto count = &scene.layout->rows().back() - firstCut + 1;
    const QRect band(QPoint(0, scene.topOf(*firstCut)), QPoint(scene.size.width(), scene.size.height()));
    return {.clip = band,
            .fills = {{band, palette::headingBand}},
            .texts = {{{metrics.indent, band.top() + metrics.baseline},
                       QString("%1 more rows do not fit").arg(count),
                       palette::text}}};
}

} // namespace

void saveTimelinePng(Scene scene, const std::string& path, Overwrite overwrite)
{
    if (!QString::fromStdString(path).endsWith(".png", Qt::CaseInsensitive))
        throw Error("cannot export " + path + ": the picture is a PNG, so end its name in .png");
    OutputFile output(path, overwrite);
    const int needed = scene.metrics.rulerHeight + scene.layout->height();
    scene.scroll = 0;
    scene.size.setHeight(std::min(needed, tallestPicture));
    DrawList list = scene.draw();
    if (needed > tallestPicture)
        list.layers.push_back(noteOnRowsLeftOut(scene));

    QImage image(scene.size, QImage::Format_RGB32);
    if (image.isNull())
        throw Error("cannot draw " + path + ": there is not enough memory; choose a smaller width");
    QPainter painter(&image);
    list.paint(painter);
    painter.end();

    QBuffer png;
    if (!image.save(&png, "PNG"))
        throw Error("cannot draw " + path + ": this Qt cannot write PNG");
    output.file().append({png.data().constData(), static_cast<std::size_t>(png.data().size())});
    output.publish();
}

} // namespace warpline
