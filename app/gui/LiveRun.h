#pragma once

#include "widgets/LatestJob.h"

#include <QTimer>

#include <memory>

namespace warpline {

class LiveTrace;
class RecordProcess;
class TraceTab;
struct ProfileSettings;

/// Runs a program in a tab: its console, its growing timeline, and at the end its trace.
class LiveRun : public QObject {
    Q_OBJECT

public:
    /// It belongs to `tab`, and deletes itself after finished().
    explicit LiveRun(TraceTab& tab);

    void start(const ProfileSettings& profile);
    /// Asks the program to end, and the second time kills it.
    void stop();
    TraceTab& tab() const { return m_tab; }

Q_SIGNALS:
    /// For the status bar.
    void progressed(const QString& text);
    void finished();

private:
    void refresh();
    void tell(const QString& title, const QString& detail, const QString& button);
    void end(const QString& error);

    TraceTab& m_tab;
    std::string m_output;
    RecordProcess* m_process = nullptr;
    bool m_isEnding = false;
    std::shared_ptr<LiveTrace> m_live;
    QTimer m_nextRefresh;
    LatestJob m_refreshing;
};

} // namespace warpline
