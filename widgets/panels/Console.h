#pragma once

#include "widgets/panels/TerminalText.h"

#include <QTimer>
#include <QWidget>

class QLineEdit;
class QPlainTextEdit;

namespace warpline {

/// The target's output as it comes, and a line for typing its input.
class Console : public QWidget {
    Q_OBJECT

public:
    explicit Console(QWidget* parent = nullptr);

    /// Clears it for a new run.
    void begin(const QString& commandLine, bool takesInput);
    void append(const QByteArray& bytes);
    void end();

    QString text() const;
    /// For all runs so far, so that a later one can be given the same. It is never saved.
    const QByteArray& allTyped() const { return m_allTyped; }
    QSize sizeHint() const override;

Q_SIGNALS:
    /// As a terminal would send it.
    void typed(const QByteArray& bytes);

private:
    void showPending();

    QPlainTextEdit* m_output;
    QWidget* m_inputRow;
    QLineEdit* m_input;
    TerminalText m_terminal;
    QByteArray m_allTyped;
    QStringList m_pending;
    std::uint64_t m_skipped = 0;
    QTimer m_refresh;
};

} // namespace warpline
