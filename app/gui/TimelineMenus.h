#pragma once

#include <QList>

#include <functional>

class QAction;

namespace warpline {

class Menus;
class TraceTab;

/// The commands that a timeline needs to be given.
struct TimelineActions {
    QList<QAction*> keys;    ///< Their keys mean something else in a table, so they work only on the timeline.
    QList<QAction*> context; ///< For its context menu.
};

/// Adds the menus Go, Select and Rows, whose commands act on the current tab while it shows a timeline.
TimelineActions addTimelineMenus(Menus& menus, const std::function<TraceTab*()>& current);

} // namespace warpline
