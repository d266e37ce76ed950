#include "widgets/panels/NameField.h"

#include <QAction>
#include <QEvent>
#include <QPainter>
#include <QRegularExpression>

namespace warpline {

NameField::NameField(const QString& hint, QWidget* parent)
    : QLineEdit(parent), m_isPattern(new QAction("Regular expression", this))
{
    constexpr int restMilliseconds = 150;
    setPlaceholderText(hint);
    setAccessibleName(hint);
    setClearButtonEnabled(true);
    m_isPattern->setCheckable(true);
    m_isPattern->setShortcut(QKeySequence("Alt+X"));
    m_isPattern->setShortcutContext(Qt::WidgetShortcut);
    m_isPattern->setToolTip("Regular expression (Alt+X)");
    addAction(m_isPattern, TrailingPosition);
    drawSwitch();
    m_typing.setSingleShot(true);
    m_typing.setInterval(restMilliseconds);
    connect(this, &QLineEdit::textChanged, &m_typing, qOverload<>(&QTimer::start));
    connect(&m_typing, &QTimer::timeout, this, &NameField::settled);
    connect(m_isPattern, &QAction::toggled, this, [this] {
        drawSwitch();
        m_typing.start();
    });
}

std::function<bool(const std::string&)> NameField::test() const
{
    if (text().isEmpty())
        return {};
    if (!m_isPattern->isChecked())
        return [part = text()](const std::string& name) {
            return QString::fromStdString(name).contains(part, Qt::CaseInsensitive);
        };
    return [pattern = QRegularExpression(text(), QRegularExpression::CaseInsensitiveOption)](const std::string& name) {
        return pattern.isValid() && pattern.match(QString::fromStdString(name)).hasMatch();
    };
}

QString NameField::problem() const
{
    const QRegularExpression pattern(m_isPattern->isChecked() ? text() : "");
    return pattern.isValid() ? "" : "Not a regular expression: " + pattern.errorString();
}

void NameField::setName(const QString& name)
{
    m_isPattern->setChecked(false);
    setText(name);
    setCursorPosition(0);
}

void NameField::changeEvent(QEvent* event)
{
    QLineEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        drawSwitch();
}

void NameField::drawSwitch()
{
    constexpr int side = 48;
    const bool isOn = m_isPattern->isChecked();
    QPixmap icon(side, side);
    icon.fill(palette().color(isOn ? QPalette::Link : QPalette::Base));
    QPainter painter(&icon);
    QFont large = font();
    large.setPixelSize(side - 6);
    large.setBold(true);
    painter.setFont(large);
    painter.setPen(palette().color(isOn ? QPalette::Base : QPalette::PlaceholderText));
    painter.drawText(icon.rect(), Qt::AlignCenter, ".*");
    painter.end();
    m_isPattern->setIcon(icon);
}

} // namespace warpline
