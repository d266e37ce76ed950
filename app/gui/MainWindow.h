#pragma once

#include "app/gui/MachineCheck.h"
#include "app/gui/Menus.h"
#include "app/gui/Settings.h"
#include "app/gui/SourceOpener.h"
#include "app/gui/TimelineMenus.h"
#include "app/gui/TraceFiles.h"
#include "widgets/panels/AnalyzeDialog.h"

#include <QMainWindow>

class QLabel;
class QStackedWidget;
class QTabWidget;

namespace warpline {

struct LaunchAnalysis;

class ProgramRun;
class WelcomeScreen;

/// Holds a tab for each trace and run, and connects the menus to the current one.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const QString& settingsPath);
    ~MainWindow() override;

    /// In a new tab. Several files are merged.
    void open(const std::vector<std::string>& paths);
    /// Without asking anything. The trace goes to the usual folder.
    void profile(ProfileSettings settings);

    /// Null while the welcome page is shown.
    TraceTab* currentTab() const;
    void showError(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addFileMenu();
    void askToOpenRemote();
    void addRunMenu();
    void addViewMenu();
    void addTableMenu();
    void addHelpMenu();

    std::vector<TraceTab*> tabs() const;
    TraceTab& addTab();
    void connectTimeline(TraceTab& tab);
    void connectTab(TraceTab& tab);
    void setBaseline(const std::shared_ptr<const LaunchAnalysis>& baseline);
    void askToRunWithOperators(TraceTab& tab);
    void closeTab(TraceTab* tab);
    void showCurrent();

    void askWhatToRun(bool isSweep);
    void askWhatToRun(const ProfileSettings& proposed);
    void startRun(const ProfileSettings& profile);
    /// Says so, if a program is running.
    bool refusesWhileRunning();
    bool askToQuitDuringRun();
    bool canAnalyze() const;
    void askToAnalyze();
    void askToInstall(TraceTab& tab, const std::string& host, const std::function<void()>& then);
    void follow(ProgramRun* run);
    void setAppearance(const Appearance& appearance);
    void remember(const QString& path);
    void showRecentFiles();
    QString usualFolder() const;
    bool showsTimeline() const;
    bool showsResults() const;

    Settings m_settings;
    Appearance m_appearance;
    TraceFiles m_files;
    SourceOpener m_sources;
    MachineCheck m_machine;
    Menus m_menus;
    TimelineActions m_timelineActions;
    std::optional<ProfileSettings> m_lastRun;
    AnalyzeSettings m_lastAnalysis;
    std::shared_ptr<const LaunchAnalysis> m_baseline;
    ProgramRun* m_run = nullptr;
    bool m_runHasOtherTabs = false;
    bool m_closeAfterRun = false;

    QStackedWidget* m_pages;
    WelcomeScreen* m_welcome;
    QTabWidget* m_tabs;
    QMenu* m_recentMenu = nullptr;
    QAction* m_analyze = nullptr;
    QLabel* m_pathLabel;
};

} // namespace warpline
