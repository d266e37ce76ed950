#include "widgets/Text.h"

#include <QRegularExpression>

namespace warpline {

QString htmlSentence(std::string_view text)
{
    return htmlText(text).replace(QRegularExpression("`([^`]+)`"), "<code>\\1</code>");
}

} // namespace warpline
