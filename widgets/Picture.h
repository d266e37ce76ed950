#pragma once

#include "core/store/OutputFile.h"

#include <QImage>

#include <functional>
#include <variant>

namespace warpline {

enum class PictureFormat { Png, Svg, Pdf };

/// By the suffix. Throws for any other.
PictureFormat pictureFormatOf(const std::string& path);

/// Something that can be drawn on any paint device.
struct Picture {
    QSize size;       ///< In the device's units.
    double scale = 1; ///< How many of those make a point of the screen, of which there are 96 to the inch.
    std::function<void(QPaintDevice&)> paint;
};

/// Pixels, or the bytes of a vector file.
using Rendering = std::variant<QImage, QByteArray>;

Rendering render(const Picture& picture, PictureFormat format);
/// Packing a PNG takes a while, so this belongs off the GUI thread.
void saveRendering(const Rendering& rendering, const std::string& path, Overwrite overwrite);

} // namespace warpline
