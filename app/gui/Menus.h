#pragma once

#include <QObject>

#include <functional>
#include <vector>

class QAction;
class QMainWindow;
class QMenu;
class QToolBar;

namespace warpline {

/// A window's menus and toolbar. Each command says when it can be used, and update() asks them all.
class Menus {
public:
    using Test = std::function<bool()>;

    explicit Menus(QMainWindow& window);

    /// The commands that follow go into this menu.
    QMenu* begin(const QString& title);
    /// `keys` are separated by spaces, and the first is shown.
    QAction* add(const QString& text, const QString& keys, Test isEnabled, const std::function<void()>& run);
    QAction* addSwitch(const QString& text, const QString& keys, Test isEnabled, Test isOn,
                       const std::function<void()>& run);
    void addSeparator();
    /// Puts commands on the toolbar as one group, under shorter names if they are given.
    void addTools(std::initializer_list<std::pair<QAction*, QString>> tools);

    void update();

private:
    struct Command {
        QAction* action;
        Test isEnabled;
        Test isOn;
    };

    QMainWindow& m_window;
    QToolBar* m_tools;
    QMenu* m_menu = nullptr;
    std::vector<Command> m_commands;
};

} // namespace warpline
