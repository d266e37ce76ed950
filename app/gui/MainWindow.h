#pragma once

#include "app/gui/Actions.h"
#include "app/gui/MachineCheck.h"
#include "app/gui/Settings.h"
#include "app/gui/TraceFiles.h"
#include "widgets/ViewState.h"

#include <QMainWindow>

class QLabel;
class QStackedWidget;

namespace warpline {

class Banner;
class Console;
class RecordProcess;
class StatusPage;
class TimelineView;
class WelcomePage;

/// Connects the parts of the window, and decides which page is shown.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const QString& settingsPath);
    ~MainWindow() override;

    /// Several files are merged.
    void open(const std::vector<std::string>& paths) { m_files.open(paths); }
    /// Profiles a command in the current folder, without asking anything.
    void profile(const std::vector<std::string>& command);

    const ViewState& state() const { return m_state; }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void arrange();
    void connectActions();
    void connectFiles();

    void askWhatToProfile();
    void startRun(const ProfileSettings& profile);
    void endRun(const std::string& output, const QString& error);

    void showTrace(const std::shared_ptr<const OpenedTrace>& opened, const QString& path);
    void setPath(const QString& path);
    void showStatus(const QString& title, const QString& detail, const QString& button, std::function<void()> onButton);
    void showError(const QString& message);
    void showHome();
    void showPage(QWidget* page);
    void showRecentFiles();
    void updateActions();
    QString suggestedName() const;

    Settings m_settings;
    ViewState m_state;
    TraceFiles m_files;
    MachineCheck m_machine;
    Actions m_actions;
    QString m_path;
    std::optional<ProfileSettings> m_lastRun;
    std::string m_lastOutput;
    RecordProcess* m_recording = nullptr;
    bool m_closeAfterRun = false;
    std::function<void()> m_onStatusButton;

    Banner* m_banner;
    QStackedWidget* m_pages;
    WelcomePage* m_welcome;
    StatusPage* m_status;
    TimelineView* m_timeline;
    Console* m_console;
    QDockWidget* m_inspectorDock = nullptr;
    QDockWidget* m_consoleDock = nullptr;
    QLabel* m_pathLabel;
};

} // namespace warpline
