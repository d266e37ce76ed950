#pragma once

#include "core/export/Escaping.h"

#include <QString>

namespace warpline {

/// Text from a trace or an error, on one line. Only for places that do not interpret markup.
inline QString plainText(std::string_view text)
{
    return QString::fromStdString(printable(text));
}

/// The same for rich text, where it must not be taken for markup: C++ names are full of `<`.
inline QString htmlText(std::string_view text)
{
    return plainText(text).toHtmlEscaped();
}

} // namespace warpline
