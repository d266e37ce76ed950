#pragma once

#include "core/store/File.h"
#include "widgets/panels/ProfileSettings.h"

#include <QObject>
#include <QSocketNotifier>

namespace warpline {

/// One run of `warpline record`, followed through its progress lines.
///
/// It runs on a pseudo-terminal: C and Python both hold their output back when it goes to a pipe.
class RecordProcess : public QObject {
    Q_OBJECT

public:
    /// Throws if it cannot be started.
    RecordProcess(const ProfileSettings& settings, const std::string& output, QObject* parent = nullptr);

    void type(const QByteArray& bytes);
    /// Asks the target to end, and the second time kills it. The trace is saved either way.
    void stop();

Q_SIGNALS:
    void printed(const QByteArray& bytes);
    void progressed(quint64 events);
    void saving(double fraction);
    /// `error` is empty if the trace was written.
    void finished(const QString& error);

private:
    bool readTerminal();
    void writeTerminal();
    void readProgress();
    void handle(const QByteArray& line);
    void finish();

    int m_pid = 0;
    Descriptor m_terminal;
    Descriptor m_terminalPeer; ///< Held open, or the terminal would hang up whenever the target closes its end.
    Descriptor m_progress;
    QSocketNotifier m_terminalReadable{QSocketNotifier::Read};
    QSocketNotifier m_terminalWritable{QSocketNotifier::Write};
    QSocketNotifier m_progressReadable{QSocketNotifier::Read};
    QByteArray m_typed;
    QByteArray m_progressText;
    QString m_error;
    bool m_hasStarted = false;
    bool m_stopWanted = false;
    bool m_wroteTrace = false;
};

} // namespace warpline
