#include "app/gui/MainWindow.h"

#include "app/gui/RecordProcess.h"
#include "core/model/CommandLine.h"
#include "core/model/Error.h"
#include "core/model/Installation.h"
#include "core/model/Units.h"
#include "core/store/OutputFile.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/panels/Banner.h"
#include "widgets/panels/Console.h"
#include "widgets/panels/Inspector.h"
#include "widgets/panels/ProfileDialog.h"
#include "widgets/panels/StatusPage.h"
#include "widgets/panels/WelcomePage.h"
#include "widgets/timeline/TimelineView.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDir>
#include <QDockWidget>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QRegularExpression>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>

namespace warpline {
namespace {

constexpr double zoomPerStep = 2;

/// Errors are worded to follow "warpline: ".
QString asSentence(QString message)
{
    if (message.startsWith("cannot ") || message.startsWith("the"))
        message[0] = message[0].toUpper();
    return message.endsWith('.') ? message : message + '.';
}

std::string newTracePath(const ProfileSettings& profile)
{
    if (!QDir().mkpath(QString::fromStdString(profile.traceFolder)))
        throw Error("cannot create the folder " + profile.traceFolder +
                    " for traces; choose another under \"Save traces in\"");
    return nextNumberedTrace(profile.traceFolder, traceStemFor(profile.command));
}

} // namespace

MainWindow::MainWindow(const QString& settingsPath)
    : m_settings(settingsPath),
      m_files(*this),
      m_actions(*this),
      m_banner(new Banner),
      m_pages(new QStackedWidget),
      m_welcome(new WelcomePage),
      m_status(new StatusPage),
      m_timeline(new TimelineView(m_state)),
      m_console(new Console),
      m_pathLabel(new QLabel)
{
    arrange();
    connectActions();
    connectFiles();
    showRecentFiles();
    showHome();
}

MainWindow::~MainWindow()
{
    // Qt would destroy these only after the state that they refer to.
    delete m_inspectorDock;
    delete m_timeline;
}

void MainWindow::arrange()
{
    for (QWidget* page : std::initializer_list<QWidget*>{m_welcome, m_status, m_timeline})
        m_pages->addWidget(page);
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_banner);
    column->addWidget(m_pages, 1);

    const auto addDock = [&](const QString& title, QWidget* content, Qt::DockWidgetArea area) {
        auto* dock = new QDockWidget(title, this);
        dock->setWidget(content);
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
        addDockWidget(area, dock);
        dock->hide();
        m_actions.viewMenu->addAction(dock->toggleViewAction());
        return dock;
    };
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_inspectorDock = addDock("Inspector", new Inspector(m_state), Qt::RightDockWidgetArea);
    m_consoleDock = addDock("Console", m_console, Qt::BottomDockWidgetArea);

    m_pathLabel->setTextFormat(Qt::PlainText);
    m_pathLabel->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_pathLabel->setMinimumWidth(1);
    statusBar()->addPermanentWidget(m_pathLabel);
    resize(QSize(1600, 950).boundedTo(screen()->availableSize() * 0.95));
    setPath({});
}

void MainWindow::connectActions()
{
    const auto on = [this](QAction* action, auto&& react) { connect(action, &QAction::triggered, this, react); };
    on(m_actions.open, [this] { m_files.askToOpen(QFileInfo(m_settings.recentFiles().value(0, "./")).path()); });
    on(m_actions.saveAs, [this] { m_files.askToSave(m_state.opened(), m_path, suggestedName()); });
    on(m_actions.exportPng, [this] { m_files.askToExport(m_timeline->scene(), suggestedName()); });
    on(m_actions.closeTrace, [this] {
        m_files.cancelOpening();
        showTrace(nullptr, {});
    });
    on(m_actions.quit, [this] { close(); });
    on(m_actions.profile, [this] { askWhatToProfile(); });
    on(m_actions.runAgain, [this] { startRun(m_lastRun.value()); });
    on(m_actions.stop, [this] {
        m_recording->stop();
        showStatus("Stopping…", "The program has a few seconds to end. What was recorded is kept.", "Kill it now",
                   [this] { m_actions.stop->trigger(); });
    });
    on(m_actions.zoomIn, [this] { m_state.zoom(zoomPerStep); });
    on(m_actions.zoomOut, [this] { m_state.zoom(1 / zoomPerStep); });
    on(m_actions.fitWork, [this] { m_state.showWork(); });
    on(m_actions.fitAll, [this] { m_state.showAll(); });
    on(m_actions.deselect, [this] { m_state.clearSelection(); });
    on(m_actions.openDemo, [this] { open({pathOf(Part::DemoTrace)}); });
    on(m_actions.profileDemo, [this] { profile({pathOf(Part::DemoProgram)}); });
    on(m_actions.about, [this] {
        QMessageBox::about(this, "About Warpline",
                           QString("Warpline %1, a visual profiler for CUDA.\n\nIts source is under the MIT licence. "
                                   "This program, warpline-gui, is distributed under the GPL, version 3.")
                               .arg(plainText(version())));
    });

    connect(m_welcome, &WelcomePage::profileChosen, m_actions.profile, &QAction::trigger);
    connect(m_welcome, &WelcomePage::openChosen, m_actions.open, &QAction::trigger);
    connect(m_welcome, &WelcomePage::demoChosen, m_actions.openDemo, &QAction::trigger);
    connect(m_welcome, &WelcomePage::recentChosen, this, [this](const QString& path) { open({path.toStdString()}); });
    connect(m_status, &StatusPage::buttonClicked, this, [this] {
        const std::function<void()> react = m_onStatusButton; // A copy, since reacting replaces it.
        react();
    });
    connect(&m_state, &ViewState::failed, this, &MainWindow::showError);
    connect(m_timeline, &TimelineView::failed, this, &MainWindow::showError);
}

void MainWindow::connectFiles()
{
    const auto tell = [this](const QString& message) {
        statusBar()->showMessage(message);
        updateActions();
    };
    connect(&m_files, &TraceFiles::opening, this, [this](const QString& path) {
        showStatus("Opening…", path, "Cancel", [this] {
            m_files.cancelOpening();
            showHome();
        });
    });
    connect(&m_files, &TraceFiles::progressed, m_status, &StatusPage::setProgress);
    connect(&m_files, &TraceFiles::opened, this, &MainWindow::showTrace);
    connect(&m_files, &TraceFiles::openFailed, this, [this](const QString& message) {
        showStatus("That could not be opened", asSentence(message), "Back", [this] { showHome(); });
    });
    connect(&m_files, &TraceFiles::writing, this, [tell](const QString& path) { tell("Writing " + path + "…"); });
    connect(&m_files, &TraceFiles::exported, this, [tell](const QString& path) { tell("Exported " + path); });
    connect(&m_files, &TraceFiles::saved, this, [this, tell](const QString& path) {
        if (path.endsWith(".wlt")) // The other formats are exports.
            setPath(path);
        showPage(m_pages->currentWidget());
        tell("Saved " + path);
    });
    connect(&m_files, &TraceFiles::writeFailed, this, [this, tell](const QString& message) {
        showError(message);
        tell({});
    });
}

void MainWindow::profile(const std::vector<std::string>& command)
{
    startRun({.command = command, .traceFolder = m_settings.profile().traceFolder});
}

void MainWindow::askWhatToProfile()
{
    auto* dialog = new ProfileDialog(m_lastRun.value_or(m_settings.profile()), this);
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
    m_files.cancelOpening();
    std::string output;
    try {
        m_lastOutput = output = newTracePath(profile);
        m_recording = new RecordProcess(profile, output, this);
    } catch (const Error& error) {
        endRun(output, plainText(error.what()));
        return;
    }
    const QString where = "The trace will be\n" + plainText(output);
    connect(m_console, &Console::typed, m_recording, &RecordProcess::type);
    connect(m_recording, &RecordProcess::printed, m_console, &Console::append);
    connect(m_recording, &RecordProcess::progressed, this, [this](quint64 events) {
        statusBar()->showMessage(plainText(formatCount(events, "event", "events")) + " so far");
    });
    connect(m_recording, &RecordProcess::saving, this, [this, where](double fraction) {
        showStatus("Saving the trace…", where, {}, {});
        m_status->setProgress(fraction);
    });
    connect(m_recording, &RecordProcess::finished, this,
            [this, output](const QString& error) { endRun(output, error); });

    statusBar()->clearMessage();
    showStatus("Recording " + plainText(traceStemFor(profile.command)) + "…",
               "The timeline appears when the program ends, or when you stop it. " + where, "Stop",
               [this] { m_actions.stop->trigger(); });
    m_consoleDock->show();
    m_console->begin(plainText(joinCommand(profile.command)), profile.input.empty());
}

void MainWindow::endRun(const std::string& output, const QString& error)
{
    if (m_recording)
        std::exchange(m_recording, nullptr)->deleteLater();
    m_console->end();
    statusBar()->clearMessage();
    if (m_closeAfterRun)
        close();
    else if (error.isEmpty())
        open({output});
    else
        showStatus("The run failed", asSentence(error), "Change the settings…", [this] {
            showHome();
            askWhatToProfile();
        });
}

void MainWindow::showTrace(const std::shared_ptr<const OpenedTrace>& opened, const QString& path)
{
    m_state.setOpened(opened);
    const std::string ending = opened ? describeEnding(opened->trace->catalog().run) : "";
    statusBar()->showMessage(ending.empty() ? "" : plainText("The program " + ending));
    if (path.toStdString() != m_lastOutput)
        m_consoleDock->hide(); // What it holds belongs to another run.
    setPath(path);
    showHome();
}

void MainWindow::setPath(const QString& path)
{
    m_path = path;
    m_pathLabel->setText(path);
    if (m_state.opened() && !m_state.opened()->rows.empty() && QFileInfo::exists(path) &&
        path.toStdString() != pathOf(Part::DemoTrace)) {
        m_settings.addRecentFile(path);
        showRecentFiles();
    }
}

void MainWindow::showStatus(const QString& title, const QString& detail, const QString& button,
                            std::function<void()> onButton)
{
    m_onStatusButton = std::move(onButton);
    m_status->present(title, detail, button);
    showPage(m_status);
}

void MainWindow::showError(const QString& message)
{
    m_banner->setMessages({asSentence(message)});
}

/// The open trace, or else the welcome page.
void MainWindow::showHome()
{
    if (!m_state.opened()) {
        showPage(m_welcome);
        return;
    }
    QStringList warnings;
    for (const std::string& warning : m_state.opened()->summary.warnings)
        warnings.append(plainText(warning));
    if (m_state.opened()->rows.empty()) {
        showStatus("There is nothing on this timeline", warnings.join("\n\n"), "Profile a program…",
                   [this] { askWhatToProfile(); });
        return;
    }
    showPage(m_timeline);
    m_banner->setMessages(warnings);
    m_timeline->setFocus();
}

void MainWindow::showPage(QWidget* page)
{
    if (m_pages->currentWidget() != page)
        m_banner->setMessages({});
    m_pages->setCurrentWidget(page);
    m_inspectorDock->setVisible(page == m_timeline);
    m_pathLabel->setVisible(page == m_timeline);
    setWindowTitle(page == m_timeline ? QFileInfo(m_path).fileName() + " – Warpline" : "Warpline");
    updateActions();
}

void MainWindow::showRecentFiles()
{
    const QStringList paths = m_settings.recentFiles();
    m_welcome->setRecentFiles(paths);
    m_actions.recentMenu->clear();
    for (const QString& path : paths)
        m_actions.recentMenu->addAction(QString(path).replace("&", "&&"), this,
                                        [this, path] { open({path.toStdString()}); });
    updateActions();
}

void MainWindow::updateActions()
{
    const bool isFree = m_recording == nullptr;
    const bool showsTimeline = m_pages->currentWidget() == m_timeline;
    for (QAction* action : {m_actions.open, m_actions.profile, m_actions.openDemo})
        action->setEnabled(isFree);
    for (QAction* action :
         {m_actions.zoomIn, m_actions.zoomOut, m_actions.fitWork, m_actions.fitAll, m_actions.deselect})
        action->setEnabled(showsTimeline);
    for (QAction* action : {m_actions.saveAs, m_actions.exportPng})
        action->setEnabled(showsTimeline && !m_files.isWriting());
    m_actions.recentMenu->setEnabled(isFree && !m_actions.recentMenu->isEmpty());
    m_actions.closeTrace->setEnabled(isFree && m_pages->currentWidget() != m_welcome);
    m_actions.runAgain->setEnabled(isFree && m_lastRun);
    m_actions.profileDemo->setEnabled(isFree && isInstalled(Part::DemoProgram));
    m_actions.stop->setEnabled(!isFree);
}

/// For a file made from the open trace, without a suffix.
QString MainWindow::suggestedName() const
{
    const QFileInfo file(m_path);
    const QString name = file.fileName().section(QRegularExpression(R"(\.(wl|json|nvvp|sql)| and \d+ more$)"), 0, 0);
    return m_path.toStdString() == pathOf(Part::DemoTrace) ? QDir::current().filePath(name) : file.dir().filePath(name);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_recording == nullptr);
    if (m_recording && QMessageBox::question(this, "A program is running",
                                             "Stop the program, save its trace and quit?") == QMessageBox::Yes) {
        // It may have ended while the question was open.
        m_closeAfterRun = true;
        event->setAccepted(m_recording == nullptr);
        m_actions.stop->trigger();
    }
}

} // namespace warpline
