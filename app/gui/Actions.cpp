#include "app/gui/Actions.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>

namespace warpline {
namespace {

QAction* add(QMenu* menu, const QString& text, const QStringList& keys = {})
{
    QAction* action = menu->addAction(text);
    action->setShortcuts(QKeySequence::listFromString(keys.join("; ")));
    if (!keys.isEmpty())
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), keys.front()));
    return action;
}

} // namespace

Actions::Actions(QMainWindow& window)
{
    QMenu* file = window.menuBar()->addMenu("&File");
    open = add(file, "&Open…", {"Ctrl+O"});
    recentMenu = file->addMenu("Open &recent");
    saveAs = add(file, "Save &as…", {"Ctrl+Shift+S", "Ctrl+S"});
    exportPng = add(file, "&Export PNG…", {"Ctrl+E"});
    file->addSeparator();
    closeTrace = add(file, "&Close trace", {"Ctrl+W"});
    quit = add(file, "&Quit", {"Ctrl+Q"});

    QMenu* run = window.menuBar()->addMenu("&Run");
    profile = add(run, "&Profile…", {"Ctrl+N"});
    runAgain = add(run, "Run &again", {"Ctrl+R", "F5"});
    stop = add(run, "&Stop", {"Ctrl+."});

    viewMenu = window.menuBar()->addMenu("&View");
    zoomIn = add(viewMenu, "Zoom &in", {"+", "=", "Ctrl++"});
    zoomOut = add(viewMenu, "Zoom &out", {"-", "Ctrl+-"});
    fitWork = add(viewMenu, "Fit &GPU work", {"G"});
    fitAll = add(viewMenu, "Fit &all", {"0", "Ctrl+0"});
    deselect = add(viewMenu, "Select &nothing", {"Esc"});
    viewMenu->addSeparator();

    QMenu* help = window.menuBar()->addMenu("&Help");
    openDemo = add(help, "&Look at the demo");
    profileDemo = add(help, "&Profile the demo on this machine");
    about = add(help, "&About Warpline");

    QToolBar* tools = window.addToolBar("Toolbar");
    tools->setMovable(false);
    tools->toggleViewAction()->setVisible(false);
    tools->addActions({profile, runAgain, stop});
    tools->addSeparator();
    tools->addActions({open, saveAs, exportPng});
    tools->addSeparator();
    tools->addActions({zoomIn, zoomOut, fitWork, fitAll});
}

} // namespace warpline
