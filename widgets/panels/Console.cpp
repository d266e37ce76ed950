#include "widgets/panels/Console.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>

namespace warpline {
namespace {

constexpr int linesKept = 20'000;
/// A program can print faster than Qt lays text out. Beyond this rate lines are skipped, and the console says so.
constexpr qsizetype linesPerRefresh = 5'000;
constexpr int refreshMilliseconds = 50;

} // namespace

Console::Console(QWidget* parent)
    : QWidget(parent), m_output(new QPlainTextEdit), m_inputRow(new QWidget), m_input(new QLineEdit)
{
    QFont fixed("monospace");
    fixed.setStyleHint(QFont::Monospace);
    m_output->setFont(fixed);
    m_output->setReadOnly(true);
    m_output->setFrameShape(QFrame::NoFrame);
    m_output->setMaximumBlockCount(linesKept);
    m_output->setAccessibleName("Program output");
    m_output->setPlaceholderText("The output of a program that you profile appears here.");
    m_input->setObjectName("consoleInput");
    m_input->setPlaceholderText("Type input for the program and press Enter");
    auto* endInput = new QPushButton("End input");
    endInput->setToolTip("Send end-of-file, as Ctrl+D does in a terminal");

    auto* row = new QHBoxLayout(m_inputRow);
    row->setContentsMargins(4, 4, 4, 4);
    row->addWidget(m_input);
    row->addWidget(endInput);
    m_inputRow->hide();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_output);
    column->addWidget(m_inputRow);

    m_refresh.setSingleShot(true);
    connect(this, &Console::typed, this, [this](const QByteArray& bytes) { m_allTyped += bytes; });
    connect(&m_refresh, &QTimer::timeout, this, &Console::showPending);
    connect(endInput, &QPushButton::clicked, this, [this] { Q_EMIT typed("\x04"); });
    connect(m_input, &QLineEdit::returnPressed, this, [this] {
        Q_EMIT typed(m_input->text().toUtf8() + '\n');
        m_input->clear();
    });
}

void Console::begin(const QString& commandLine, bool takesInput)
{
    m_terminal = {};
    m_pending.clear();
    m_skipped = 0;
    m_output->setPlainText("$ " + commandLine + "\n");
    m_inputRow->setVisible(takesInput);
    m_input->setFocus();
}

void Console::append(const QByteArray& bytes)
{
    m_terminal.feed(bytes);
    m_pending += m_terminal.takeLines();
    if (const qsizetype excess = m_pending.size() - linesPerRefresh; excess > 0) {
        m_pending.remove(0, excess);
        m_skipped += static_cast<std::uint64_t>(excess);
    }
    if (!m_refresh.isActive())
        m_refresh.start(refreshMilliseconds);
}

void Console::end()
{
    showPending();
    m_inputRow->hide();
}

QString Console::text() const
{
    return m_output->toPlainText();
}

QSize Console::sizeHint() const
{
    return {0, fontMetrics().height() * 9};
}

void Console::showPending()
{
    QStringList lines = std::exchange(m_pending, {});
    if (m_skipped > 0)
        lines.prepend(QString("[%1 lines came too fast to be shown]").arg(std::exchange(m_skipped, 0)));
    lines.append(m_terminal.openLine());

    QScrollBar* scroll = m_output->verticalScrollBar();
    const bool wasAtEnd = scroll->value() == scroll->maximum();
    // The last line shown is the one that was still open.
    QTextCursor cursor(m_output->document());
    cursor.movePosition(QTextCursor::End);
    cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    cursor.insertText(lines.join('\n'));
    if (wasAtEnd)
        scroll->setValue(scroll->maximum());
}

} // namespace warpline
