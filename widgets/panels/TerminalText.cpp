#include "widgets/panels/TerminalText.h"

namespace warpline {
namespace {

/// Longer lines are broken, since Qt lays a line out anew whenever it grows.
constexpr qsizetype longestLine = 2000;

} // namespace

void TerminalText::feed(const QByteArray& bytes)
{
    const QString text = m_decoder.decode(bytes);
    for (const QChar character : text) {
        if (m_state == State::Text || character == '\n')
            put(character);
        else
            skipEscape(character);
    }
}

void TerminalText::put(QChar character)
{
    m_state = character == '\x1b' ? State::Escape : State::Text;
    if (character == '\n') {
        endLine();
    } else if (character == '\r') {
        m_column = 0;
    } else if (character == '\b') {
        m_column = std::max<qsizetype>(m_column - 1, 0);
    } else if (character == '\t' || character.category() != QChar::Other_Control) {
        if (m_column >= longestLine && !character.isLowSurrogate())
            endLine();
        m_line.resize(std::max(m_line.size(), m_column + 1));
        m_line[m_column++] = character;
    }
}

void TerminalText::skipEscape(QChar character)
{
    const char16_t code = character.unicode();
    if (code == '\x1b') {
        m_state = State::Escape;
    } else if (m_state == State::Escape && (code == '[' || code == ']')) {
        m_state = code == '[' ? State::ControlSequence : State::Command;
    } else if (m_state == State::ControlSequence && code >= '@') {
        if (code == 'K')
            m_line.truncate(m_column);
        m_state = State::Text;
    } else if ((m_state == State::Escape && code >= '0') || code == '\a') {
        m_state = State::Text;
    }
}

void TerminalText::endLine()
{
    m_lines.append(std::exchange(m_line, {}));
    m_column = 0;
}

} // namespace warpline
