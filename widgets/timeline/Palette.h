#pragma once

#include "core/model/Event.h"

#include <QRgb>

#include <string_view>

namespace warpline::palette {

constexpr QRgb background = 0xFFFFFFFF;
constexpr QRgb headerBackground = 0xFFF6F7F9;
constexpr QRgb headingBand = 0xFFE6E9EE;
constexpr QRgb subheadingBand = 0xFFF1F3F6;
constexpr QRgb gridLine = 0xFFECEEF1;
constexpr QRgb border = 0xFFC5CAD3;
constexpr QRgb text = 0xFF1B1F24;
constexpr QRgb faintText = 0xFF5C6470;
constexpr QRgb selected = 0xFF101418;
constexpr QRgb linked = 0xFFD6246E;

/// A kernel's or range's colour depends on its name alone, so it is the same in every run.
QRgb colorOf(const Signature& signature, std::string_view name);

/// `share` of `color` over `base`.
QRgb blend(QRgb color, QRgb base, double share);
/// Black or white, whichever reads better on `fill`.
QRgb textOn(QRgb fill);

} // namespace warpline::palette
