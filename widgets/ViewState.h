#pragma once

#include "core/model/Event.h"
#include "widgets/LatestJob.h"

#include <memory>

namespace warpline {

struct OpenedTrace;
struct Selection;

/// What the parts of a window share: the trace, the stretch of time in view, and the selection.
class ViewState : public QObject {
    Q_OBJECT

public:
    explicit ViewState(QObject* parent = nullptr);

    /// Null if none is open.
    const std::shared_ptr<const OpenedTrace>& opened() const { return m_opened; }
    void setOpened(std::shared_ptr<const OpenedTrace> opened);

    TimeRange range() const { return m_range; }
    /// The range is kept within the trace, and at 100 ns or more.
    void setRange(TimeRange range);
    /// A factor above 1 shows less time. What is at `anchor`, from 0 at the left to 1 at the right, stays there.
    void zoom(double factor, double anchor = 0.5);
    void showAll();
    void showWork();

    /// Null if nothing is selected.
    const std::shared_ptr<const Selection>& selection() const { return m_selection; }
    /// Selects the event nearest to `time`, or nothing if none is within `reach`. It takes effect a moment later.
    void selectNear(TrackId track, std::uint32_t depth, Time time, Time reach, bool zoomToIt = false);
    void clearSelection();
    bool isIdle() const { return m_selecting.isIdle(); }

Q_SIGNALS:
    void openedChanged();
    void rangeChanged();
    void selectionChanged();
    void failed(const QString& message);

private:
    void setSelection(std::shared_ptr<const Selection> selection);

    std::shared_ptr<const OpenedTrace> m_opened;
    TimeRange m_range{0, second};
    std::shared_ptr<const Selection> m_selection;
    LatestJob m_selecting;
};

} // namespace warpline
