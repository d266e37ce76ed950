#include "widgets/ViewState.h"

#include "widgets/OpenedTrace.h"

#include <cmath>

namespace warpline {
namespace {

constexpr Time shortestView = 100;

} // namespace

ViewState::ViewState(QObject* parent) : QObject(parent)
{
    connect(&m_selecting, &LatestJob::failed, this, &ViewState::failed);
}

void ViewState::setOpened(std::shared_ptr<const OpenedTrace> opened)
{
    m_selecting.cancel();
    m_opened = std::move(opened);
    m_selection.reset();
    if (m_opened)
        m_range = m_opened->workView();
    Q_EMIT openedChanged();
}

void ViewState::setRange(TimeRange range)
{
    if (!m_opened)
        return;
    const TimeRange whole = m_opened->wholeView();
    const Time duration = std::clamp(range.duration(), shortestView, whole.duration());
    const Time start = std::clamp(range.start, whole.start, whole.end - duration);
    if (const TimeRange kept{start, start + duration}; kept != m_range) {
        m_range = kept;
        Q_EMIT rangeChanged();
    }
}

void ViewState::zoom(double factor, double anchor)
{
    if (!m_opened)
        return;
    const auto before = static_cast<double>(m_range.duration());
    const double after = std::clamp(before / factor, static_cast<double>(shortestView),
                                    static_cast<double>(m_opened->wholeView().duration()));
    const Time start = m_range.start + std::llround((before - after) * anchor);
    setRange({start, start + std::llround(after)});
}

void ViewState::showAll()
{
    if (m_opened)
        setRange(m_opened->wholeView());
}

void ViewState::showWork()
{
    if (m_opened)
        setRange(m_opened->workView());
}

void ViewState::selectNear(TrackId track, std::uint32_t depth, Time time, Time reach, bool zoomToIt)
{
    m_selecting.run(
        [=, trace = m_opened->trace](const LatestJob::Checkpoint& /*checkpoint*/) {
            const std::optional<Event> event = nearestEvent(*trace, track, depth, time, reach);
            return event ? std::make_shared<const Selection>(*trace, *event, track) : nullptr;
        },
        [this, zoomToIt](const std::shared_ptr<const Selection>& selection) {
            setSelection(selection);
            if (selection && zoomToIt)
                setRange(withMargin(selection->event.range(), 0.5));
        });
}

void ViewState::clearSelection()
{
    m_selecting.cancel();
    setSelection(nullptr);
}

void ViewState::setSelection(std::shared_ptr<const Selection> selection)
{
    m_selection = std::move(selection);
    Q_EMIT selectionChanged();
}

} // namespace warpline
