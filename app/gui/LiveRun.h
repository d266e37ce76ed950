#pragma once

#include "app/gui/ProgramRun.h"
#include "widgets/LatestJob.h"

#include <QTimer>

#include <memory>

namespace warpline {

class JournalMirror;
class LiveTrace;
struct ProfileSettings;

/// Runs a program in a tab: its console, its growing timeline, and at the end its trace.
class LiveRun : public ProgramRun {
public:
    explicit LiveRun(TraceTab& tab);

    void start(const ProfileSettings& profile);
    /// Asks the program to end, and the second time kills it.
    void stop() override;
    bool isOnlyRunningOn() const override { return m_isSaved; }
    void leaveRunning() override;
    bool takesTriggers() const override { return (m_isArmed || m_keep > 0) && !m_isEnding; }
    void trigger() override;

private:
    void record(const ProfileSettings& profile);
    void beginLiveView();
    void followTriggers();
    void offerTrigger(const QString& news);
    void refresh();
    void tell(const QString& title, const QString& detail, const QString& button);
    void endLiveView();
    void openEarly();
    void end(const QString& error) override;

    bool m_isEnding = false;
    bool m_isArmed = false;
    double m_keep = 0;
    bool m_isSaved = false;
    QString m_lastNote; ///< After an early save and in an armed run, it tells how the program ended.
    std::shared_ptr<LiveTrace> m_live;
    std::shared_ptr<JournalMirror> m_mirror;
    int m_failedRefreshes = 0;
    QTimer m_nextRefresh;
    LatestJob m_refreshing;
};

} // namespace warpline
