#include "app/gui/LiveRun.h"

#include "app/gui/RecordProcess.h"
#include "app/gui/TraceTab.h"
#include "core/base/OutputFile.h"
#include "core/base/Units.h"
#include "core/derive/Passes.h"
#include "core/protocol/TraceNames.h"
#include "core/store/LiveTrace.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/panels/ProfileSettings.h"
#include "widgets/x11/Remote.h"

#include <QFileInfo>

namespace warpline {
namespace {

/// From the end of one refresh to the start of the next.
constexpr int refreshMilliseconds = 400;
constexpr int remoteRefreshMilliseconds = 2000;
constexpr int mostFailedRefreshes = 200;

} // namespace

LiveRun::LiveRun(TraceTab& tab) : ProgramRun(tab)
{
    m_nextRefresh.setSingleShot(true);
    m_nextRefresh.setInterval(isRemote() ? remoteRefreshMilliseconds : refreshMilliseconds);
    connect(&m_nextRefresh, &QTimer::timeout, this, &LiveRun::refresh);
    // The recorder removes the journals when it is done, so a failure may be no more than that.
    connect(&m_refreshing, &LatestJob::failed, this, [this](const QString& message) {
        // A login node may see the folder long after another node has made it.
        if (!m_isEnding && m_host && ++m_failedRefreshes < mostFailedRefreshes)
            m_nextRefresh.start();
        else if (!m_isEnding && (m_host || QFileInfo::exists(QString::fromStdString(partsFolderOf(m_output)))))
            m_tab.showError("The timeline has stopped growing, but the recording goes on: " + message);
    });
}

void LiveRun::start(const ProfileSettings& profile)
{
    prepare(profile, [this](const ProfileSettings& prepared) { record(prepared); });
}

void LiveRun::record(const ProfileSettings& profile)
{
    std::vector<std::string> command = profile.recordArguments(m_output);
    command.insert(command.begin(), {"record", "--no-findings"});
    launch(std::move(command), profile, true);
    const QString where = "The trace will be\n" + plainText(nameOf(m_output));
    tell("Recording " + plainText(traceStemFor(profile.command)) + "…",
         "The timeline appears when the program first uses CUDA. " + where, "Stop");
    showConsole(profile.command, profile.input.empty());
    connect(m_process, &RecordProcess::savedEarly, this, &LiveRun::openEarly);
    m_isArmed = profile.isArmed;
    m_keep = profile.keep;
    if (takesTriggers())
        followTriggers();
    connect(m_process, &RecordProcess::progressed, this, [this](quint64 events) {
        if (m_isArmed || m_keep > 0)
            return;
        if (!m_isEnding)
            Q_EMIT progressed("Recording: " + plainText(formatCount(events, "event", "events")) + " so far");
        if (!m_live)
            beginLiveView();
    });
    connect(m_process, &RecordProcess::saving, this, [this, where](double fraction) {
        m_isEnding = true;
        m_nextRefresh.stop();
        tell(QString("Saving the trace… %1%").arg(static_cast<int>(100 * fraction)), where, {});
        m_tab.setProgress(fraction);
    });
}

void LiveRun::beginLiveView()
{
    try {
        m_mirror = m_host ? std::make_shared<JournalMirror>(m_host, m_output) : nullptr;
        m_live = std::make_shared<LiveTrace>(m_mirror ? m_mirror->folder() : partsFolderOf(m_output));
        refresh();
    } catch (const Error& error) {
        m_tab.showError("There is no live view, but the recording goes on: " + plainText(error.what()));
    }
}

void LiveRun::followTriggers()
{
    offerTrigger({});
    connect(m_process, &RecordProcess::noted, this, [this](const QString& text) { m_lastNote = text; });
    connect(m_process, &RecordProcess::triggered, this, [this](double seconds) {
        tell(QString("Recording for %1 s…").arg(seconds),
             "The trace will open in a tab of its own, and the program runs on.", {});
    });
    connect(m_process, &RecordProcess::savedPart, this, [this](const std::string& path, const QString& cause) {
        if (!m_isEnding)
            offerTrigger("\n\n" + plainText(path) + " was saved, because " + cause + ".");
        Q_EMIT savedPart(nameOf(path));
    });
}

void LiveRun::offerTrigger(const QString& news)
{
    const QString title = m_isArmed ? "Armed" : QString("Keeping the latest %1 s").arg(m_keep);
    Q_EMIT progressed(title);
    m_tab.showStatus(
        title,
        (m_isArmed ? "Nothing is being recorded. Each trigger records a trace, in a tab of its own."
                   : "That stretch is saved as a trace at a trigger, a slow step, a hang and the program's end.") +
            news,
        "Trigger", [this] { trigger(); });
}

void LiveRun::trigger()
{
    if (!m_process->trigger())
        m_tab.showError("The program is not running, so it cannot be triggered.");
}

void LiveRun::stop()
{
    if (stopPreparing())
        return;
    m_isEnding = true;
    m_process->stop();
    tell("Stopping… Press Stop again to kill it.", "The program has a few seconds to end. What was recorded is kept.",
         "Kill it now");
}

void LiveRun::leaveRunning()
{
    m_process->leaveRunning();
}

void LiveRun::tell(const QString& title, const QString& detail, const QString& button)
{
    Q_EMIT progressed(title);
    if (!m_tab.showsTimeline())
        m_tab.showStatus(title, detail, button, [this] { stop(); });
}

void LiveRun::refresh()
{
    m_refreshing.run(
        [live = m_live, mirror = m_mirror,
         earlier = m_tab.state().opened()](const LatestJob::Checkpoint& /*checkpoint*/) {
            if (mirror)
                mirror->update();
            const std::shared_ptr<const Trace> trace = live->refresh();
            return trace ? std::make_shared<const OpenedTrace>(withLatestGapsAndSteps(*trace), OpenedTrace::Stage::Live,
                                                               earlier.get())
                         : nullptr;
        },
        [this](std::shared_ptr<const OpenedTrace> opened) {
            if (opened)
                m_tab.showLive(std::move(opened));
            if (!m_isEnding)
                m_nextRefresh.start();
        });
}

void LiveRun::endLiveView()
{
    m_nextRefresh.stop();
    m_refreshing.cancel();
    releaseElsewhere(std::move(m_live));
    m_mirror.reset();
}

void LiveRun::openEarly()
{
    m_isSaved = true;
    connect(m_process, &RecordProcess::noted, this, [this](const QString& text) { m_lastNote = text; });
    endLiveView();
    connect(&m_tab, &TraceTab::opened, this, [this] {
        Q_EMIT progressed("The trace is saved. The program runs on unrecorded, until it ends or you stop it.");
    });
    m_tab.open({nameOf(m_output)});
}

void LiveRun::end(const QString& error)
{
    endLiveView();
    disconnect(&m_tab, nullptr, this, nullptr);
    if (!error.isEmpty())
        showFailure(error);
    else if (m_isArmed)
        m_tab.showStatus("The program has ended", asSentence(m_lastNote), {}, {});
    else if (!m_isSaved || !m_tab.showsTimeline())
        m_tab.open({nameOf(m_output)});
    else if (!m_lastNote.isEmpty())
        m_tab.showError(m_lastNote);
    deleteLater();
    Q_EMIT finished();
}

} // namespace warpline
