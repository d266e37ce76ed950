#pragma once

#include <QString>
#include <QStringDecoder>
#include <QStringList>

namespace warpline {

/// Turns what a program writes to a terminal into lines of plain text. Carriage returns and backspaces overwrite, so a
/// progress bar stays on its line, and escape sequences are dropped. The bytes may be split anywhere.
class TerminalText {
public:
    void feed(const QByteArray& bytes);

    /// The lines that were completed since the last call.
    QStringList takeLines() { return std::exchange(m_lines, {}); }
    /// The line that is still being written.
    const QString& openLine() const { return m_line; }

private:
    enum class State { Text, Escape, ControlSequence, Command };

    void put(QChar character);
    void skipEscape(QChar character);
    void endLine();

    QStringDecoder m_decoder{QStringDecoder::Utf8};
    State m_state = State::Text;
    QStringList m_lines;
    QString m_line;
    qsizetype m_column = 0;
};

} // namespace warpline
