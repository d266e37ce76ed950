#pragma once

class QAction;
class QMainWindow;
class QMenu;

namespace warpline {

/// The window's commands, with their menus, shortcuts and toolbar. What they do is up to the window.
struct Actions {
    explicit Actions(QMainWindow& window);

    QAction* open = nullptr;
    QAction* saveAs = nullptr;
    QAction* exportPng = nullptr;
    QAction* closeTrace = nullptr;
    QAction* quit = nullptr;
    QAction* profile = nullptr;
    QAction* runAgain = nullptr;
    QAction* stop = nullptr;
    QAction* zoomIn = nullptr;
    QAction* zoomOut = nullptr;
    QAction* fitWork = nullptr;
    QAction* fitAll = nullptr;
    QAction* deselect = nullptr;
    QAction* openDemo = nullptr;
    QAction* profileDemo = nullptr;
    QAction* about = nullptr;
    QMenu* recentMenu = nullptr;
    QMenu* viewMenu = nullptr;
};

} // namespace warpline
