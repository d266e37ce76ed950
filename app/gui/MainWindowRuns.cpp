// Starting and following the programs that the window runs.

#include "app/gui/AnalyzeRun.h"
#include "app/gui/LiveRun.h"
#include "app/gui/MainWindow.h"
#include "app/gui/SweepRun.h"
#include "core/analysis/kernel/Choosing.h"
#include "core/protocol/Installation.h"
#include "core/protocol/TraceNames.h"
#include "core/remote/Ssh.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/panels/ProfileDialog.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QStatusBar>

namespace warpline {

/// Through the dialog, since a trace from elsewhere must not run a command unseen.
void MainWindow::askToRunWithOperators(TraceTab& tab)
{
    const Run& run = tab.state().opened()->trace->catalog().run;
    if (refusesWhileRunning())
        return;
    ProfileSettings again = m_settings.profile();
    std::tie(again.command, again.folder, again.environment, again.input) =
        std::tie(run.command, run.folder, run.environment, run.input);
    again.host = tab.machine();
    again.switches.operators = true;
    askWhatToRun(again);
}

void MainWindow::profile(ProfileSettings settings)
{
    settings.traceFolder = m_settings.profile().traceFolder;
    startRun(settings);
}

void MainWindow::askWhatToRun(bool isSweep)
{
    if (refusesWhileRunning())
        return;
    const ProfileSettings remembered = isSweep ? m_settings.sweep() : m_settings.profile();
    askWhatToRun(m_lastRun && m_lastRun->sweep.has_value() == isSweep ? *m_lastRun : remembered);
}

void MainWindow::askWhatToRun(const ProfileSettings& proposed)
{
    auto* dialog = new ProfileDialog(proposed, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&m_machine, &MachineCheck::checked, dialog, &ProfileDialog::setMachine);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        m_settings.setProfile(dialog->settings());
        startRun(dialog->settings());
        if (const QString problem = m_settings.save(); !problem.isEmpty())
            showError(problem);
    });
    m_machine.request();
    dialog->open();
}

void MainWindow::startRun(const ProfileSettings& profile)
{
    m_lastRun = profile;
    // A run that gave no timeline has nothing to come back to.
    if (TraceTab* tab = currentTab(); tab && tab->isDeadEnd())
        closeTab(tab);
    const auto begin = [this](auto* run) {
        follow(run);
        run->start(*m_lastRun);
    };
    m_lastRun->sweep ? begin(new SweepRun(addTab())) : begin(new LiveRun(addTab()));
}

bool MainWindow::refusesWhileRunning()
{
    if (m_run)
        showError("The program is still running; stop it first");
    return m_run != nullptr;
}

bool MainWindow::canAnalyze() const
{
    return !m_run && currentTab() && currentTab()->finished() && currentTab()->state().selectedKernel();
}

void MainWindow::askToAnalyze()
{
    if (refusesWhileRunning() || !canAnalyze())
        return;
    TraceTab& tab = *currentTab();
    const OpenedTrace& opened = *tab.finished();
    const Event launch = *tab.state().selectedKernel();
    if (const std::string obstacle = obstacleTo(*opened.trace, launch); !obstacle.empty()) {
        showError(plainText(obstacle));
        return;
    }
    Run run = opened.trace->catalog().run;
    const std::string path = tab.path().toStdString();
    const bool isDemo = path == pathOf(Part::DemoTrace);
    if (isDemo)
        run = {.command = {pathOf(Part::DemoProgram)}};
    const std::string host = tab.machine();
    if (host != m_lastAnalysis.program.host) {
        const ProfileSettings last = m_lastRun.value_or(m_settings.profile());
        m_lastAnalysis.program = {.host = host, .prefix = !host.empty() && last.host == host ? last.prefix : ""};
    }
    // On another machine, `warpline analyze` makes a copy itself if it needs one.
    const std::string copy = !host.empty() || (!isDemo && takesMeasurements(path))
                                 ? ""
                                 : nextNumberedTrace(m_settings.profile().traceFolder, traceStemFor({path}));
    auto* dialog =
        new AnalyzeDialog(run, m_lastAnalysis, plainText(elide(opened.names.of(opened.trace->nameOf(launch)), 80)),
                          plainText(copy), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, &tab, [this, &tab, dialog, launch, copy] {
        auto* analysis = new AnalyzeRun(tab, m_lastAnalysis = dialog->settings());
        follow(analysis);
        analysis->start(launch, copy);
    });
    dialog->open();
}

void MainWindow::follow(ProgramRun* run)
{
    connect(run, &ProgramRun::savedPart, this, [this](const std::string& path) {
        m_runHasOtherTabs = true;
        open({path});
    });
    m_run = run;
    connect(m_run, &ProgramRun::progressed, this, [this](const QString& text) { statusBar()->showMessage(text); });
    connect(m_run, &ProgramRun::finished, this, [this] {
        if (std::exchange(m_runHasOtherTabs, false)) // A crash would go unseen behind them.
            m_tabs->setCurrentWidget(&m_run->tab());
        m_run = nullptr;
        statusBar()->clearMessage();
        m_menus.update();
        if (m_closeAfterRun)
            close();
    });
    m_menus.update();
}

/// Whether the window may close now. If the program is stopped first, it closes when that has ended.
bool MainWindow::askToQuitDuringRun()
{
    QMessageBox question(QMessageBox::Question, "A program is running", "Stop the program, save its trace and quit?",
                         QMessageBox::Yes | QMessageBox::No, this);
    const QAbstractButton* leave = nullptr;
    if (m_run->isOnlyRunningOn()) {
        question.setText("The trace is saved. Stop the program and quit?");
        question.setInformativeText("If you leave it running, its output goes to a .log file beside the trace.");
    } else if (m_run->isOnOtherMachine()) {
        question.setInformativeText("If you leave it running, its trace is saved on that machine when it ends.");
    }
    if (m_run->isOnlyRunningOn() || m_run->isOnOtherMachine())
        leave = question.addButton("Quit and &leave it running", QMessageBox::ActionRole);
    const bool stops = question.exec() == QMessageBox::Yes;
    const bool leaves = leave && question.clickedButton() == leave;
    // It may have ended while the question was open.
    if (m_run && leaves)
        m_run->leaveRunning();
    if (m_run && stops) {
        m_closeAfterRun = true;
        m_run->stop();
    }
    return leaves || (stops && !m_run);
}

void MainWindow::askToInstall(TraceTab& tab, const std::string& host, const std::function<void()>& then)
{
    if (isPortableBuild()) {
        tab.install(host, {}, then);
        return;
    }
    auto* dialog =
        new QFileDialog(this, "Choose Warpline's portable tarball", {}, "Warpline (warpline-*.tar*);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, &tab,
            [&tab, host, then](const QString& path) { tab.install(host, path.toStdString(), then); });
    dialog->open();
}

} // namespace warpline
