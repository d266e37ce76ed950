#include "app/gui/Menus.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>

namespace warpline {

Menus::Menus(QMainWindow& window) : m_window(window), m_tools(window.addToolBar("Toolbar"))
{
    m_tools->setMovable(false);
    m_tools->toggleViewAction()->setVisible(false);
}

QMenu* Menus::begin(const QString& title)
{
    m_menu = m_window.menuBar()->addMenu(title);
    QObject::connect(m_menu, &QMenu::aboutToShow, &m_window, [this] { update(); });
    return m_menu;
}

QAction* Menus::add(const QString& text, const QString& keys, Test isEnabled, const std::function<void()>& run)
{
    QAction* action = m_menu->addAction(text);
    const QStringList list = keys.split(' ', Qt::SkipEmptyParts);
    action->setShortcuts(QKeySequence::listFromString(list.join("; ")));
    if (!list.isEmpty())
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), list.front()));
    QObject::connect(action, &QAction::triggered, &m_window, [this, run, isEnabled] {
        if (!isEnabled || isEnabled())
            run();
        update();
    });
    m_commands.push_back({action, std::move(isEnabled), {}});
    return action;
}

QAction* Menus::addSwitch(const QString& text, const QString& keys, Test isEnabled, Test isOn,
                          const std::function<void()>& run)
{
    QAction* action = add(text, keys, std::move(isEnabled), run);
    action->setCheckable(true);
    m_commands.back().isOn = std::move(isOn);
    return action;
}

void Menus::addSeparator()
{
    m_menu->addSeparator();
}

void Menus::addTools(std::initializer_list<std::pair<QAction*, QString>> tools)
{
    if (!m_tools->actions().isEmpty())
        m_tools->addSeparator();
    for (const auto& [action, name] : tools) {
        action->setIconText(name.isEmpty() ? action->text().remove('&') : name);
        m_tools->addAction(action);
    }
}

void Menus::update()
{
    for (const Command& command : m_commands) {
        command.action->setEnabled(!command.isEnabled || command.isEnabled());
        if (command.isOn)
            command.action->setChecked(command.isOn());
    }
}

} // namespace warpline
