#include "widgets/Picture.h"

#include "core/model/Error.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include <cmath>

namespace warpline {
namespace {

constexpr double pointsPerInch = 96;
constexpr double metresPerInch = 0.0254;

QImage pixelsOf(const Picture& picture)
{
    QImage image(picture.size, QImage::Format_RGB32);
    if (image.isNull())
        throw Error("there is not enough memory for a picture so large; choose a smaller size or scale");
    picture.paint(image);
    const auto dotsPerMetre = static_cast<int>(std::lround(picture.scale * pointsPerInch / metresPerInch));
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return image;
}

void writeSvg(const Picture& picture, QIODevice& out)
{
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setResolution(static_cast<int>(pointsPerInch));
    svg.setSize(picture.size / picture.scale);
    svg.setViewBox(QRect({}, picture.size));
    svg.setTitle("Warpline");
    svg.setDescription("");
    picture.paint(svg);
}

void writePdf(const Picture& picture, QIODevice& out)
{
    QPdfWriter pdf(&out);
    pdf.setCreator("Warpline");
    pdf.setResolution(static_cast<int>(std::lround(pointsPerInch * picture.scale)));
    pdf.setPageSize(QPageSize(QSizeF(picture.size) / pdf.resolution(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    picture.paint(pdf);
}

} // namespace

PictureFormat pictureFormatOf(const std::string& path)
{
    const QString name = QString::fromStdString(path).toLower();
    if (name.endsWith(".png"))
        return PictureFormat::Png;
    if (name.endsWith(".svg"))
        return PictureFormat::Svg;
    if (name.endsWith(".pdf"))
        return PictureFormat::Pdf;
    throw Error("cannot tell which format " + path + " should have; end its name in .png, .svg or .pdf");
}

Rendering render(const Picture& picture, PictureFormat format)
{
    if (format == PictureFormat::Png)
        return pixelsOf(picture);
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    (format == PictureFormat::Svg ? writeSvg : writePdf)(picture, bytes);
    return bytes.data();
}

void saveRendering(const Rendering& rendering, const std::string& path, Overwrite overwrite)
{
    OutputFile output(path, overwrite);
    QBuffer png;
    const auto* image = std::get_if<QImage>(&rendering);
    if (image && !image->save(&png, "PNG"))
        throw Error("cannot draw " + path + ": this Qt cannot write PNG");
    const QByteArray& bytes = image ? png.data() : std::get<QByteArray>(rendering);
    output.file().append({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    output.publish();
}

} // namespace warpline
