#include "widgets/timeline/Gestures.h"

#include "widgets/OpenedTrace.h"
#include "widgets/Selection.h"
#include "widgets/Text.h"
#include "widgets/ViewState.h"
#include "widgets/timeline/Overlay.h"
#include "widgets/timeline/TimelineView.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace warpline {
namespace {

constexpr double zoomPerNotch = 1.4;
constexpr double anglePerNotch = 120;
constexpr double panPerNotch = 0.1;
/// In Qt's pixels: how far the pointer may wander during a click.
constexpr int clickSlack = 4;

TimeRange between(Time a, Time b)
{
    return {std::min(a, b), std::max(a, b)};
}

} // namespace

double zoomFactorOf(const QWheelEvent& event)
{
    return std::pow(zoomPerNotch, event.angleDelta().y() / anglePerNotch);
}

Gestures::Gestures(TimelineView& view, ViewState& state) : QObject(&view), m_view(view), m_state(state) {}

bool Gestures::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const auto mouse = [event]() -> const QMouseEvent& { return *static_cast<QMouseEvent*>(event); };
    if (!event->isInputEvent() && event->type() != QEvent::Leave && event->type() != QEvent::ToolTip)
        return false;
    if (!m_state.opened())
        return false;
    switch (event->type()) {
    case QEvent::Wheel: return turnWheel(*static_cast<QWheelEvent*>(event));
    case QEvent::MouseButtonPress: press(mouse()); return true;
    case QEvent::MouseMove: move(mouse()); return true;
    case QEvent::MouseButtonRelease: release(mouse()); return true;
    case QEvent::MouseButtonDblClick:
        m_press.reset();
        if (mouse().button() == Qt::LeftButton)
            click(inDevicePixels(mouse().position()), true);
        else
            press(mouse());
        return true;
    case QEvent::Leave: m_view.hoverAt(std::nullopt); return false;
    case QEvent::ToolTip:
        showTitleTip(inDevicePixels(static_cast<QHelpEvent*>(event)->pos()),
                     static_cast<QHelpEvent*>(event)->globalPos());
        return true;
    default: return false;
    }
}

bool Gestures::turnWheel(const QWheelEvent& event)
{
    const TimeAxis axis = m_view.scene().axis();
    const int x = inDevicePixels(event.position()).x();
    const QPointF notches = QPointF(event.angleDelta()) / anglePerNotch;
    if (x < axis.left && !event.modifiers().testFlag(Qt::ControlModifier))
        return false; // The view scrolls.
    if (std::abs(notches.x()) > std::abs(notches.y()) || event.modifiers().testFlag(Qt::ShiftModifier))
        m_state.pan(-(notches.x() + notches.y()) * panPerNotch);
    else
        m_state.zoom(zoomFactorOf(event), x < axis.left ? 0.5 : static_cast<double>(x - axis.left) / axis.width);
    return true;
}

Gestures::Drag Gestures::dragAt(QPoint position, Qt::KeyboardModifiers modifiers) const
{
    const Metrics metrics = m_view.scene().metrics;
    if (const int inside = metrics.headerWidth - position.x(); inside > 0)
        return inside <= metrics.padding * 3 / 2 ? Drag::Resize : Drag::Scroll;
    if (modifiers.testFlag(Qt::ControlModifier))
        return Drag::Zoom;
    return position.y() < metrics.rulerHeight || modifiers.testFlag(Qt::ShiftModifier) ? Drag::Measure : Drag::Pan;
}

void Gestures::press(const QMouseEvent& event)
{
    const QPoint position = inDevicePixels(event.position());
    const Scene scene = m_view.scene();
    m_view.setFocus();
    m_view.hoverAt(std::nullopt);
    if (event.button() == Qt::BackButton) {
        m_state.goBack();
    } else if (event.button() == Qt::ForwardButton) {
        m_state.goForward();
    } else if (event.button() == Qt::RightButton) {
        m_view.setCurrentRow(scene.rowAt(position.y()));
    } else {
        const Drag drag = dragAt(position, event.modifiers());
        m_press = Press{drag, position, m_state.range(), scene.scroll,
                        drag == Drag::Measure ? snappedTime(scene, m_view.frame().edges, position)
                                              : scene.axis().timeAt(position.x())};
    }
}

void Gestures::move(const QMouseEvent& event)
{
    const QPoint position = inDevicePixels(event.position());
    const Drag drag = m_press ? m_press->drag : dragAt(position, event.modifiers());
    const std::map<Drag, Qt::CursorShape> cursors{
        {Drag::Resize, Qt::SplitHCursor}, {Drag::Measure, Qt::IBeamCursor}, {Drag::Zoom, Qt::CrossCursor}};
    const Qt::CursorShape plain = m_press && m_press->hasMoved ? Qt::ClosedHandCursor : Qt::ArrowCursor;
    if (const Qt::CursorShape shape = cursors.contains(drag) ? cursors.at(drag) : plain;
        shape != m_view.viewport()->cursor().shape())
        m_view.viewport()->setCursor(shape);
    if (!m_press) {
        m_view.hoverAt(position);
        return;
    }
    const QPoint moved = position - m_press->position;
    m_press->hasMoved = m_press->hasMoved || moved.manhattanLength() > clickSlack * m_view.scale();
    if (!m_press->hasMoved)
        return;
    const Scene scene = m_view.scene();
    switch (drag) {
    case Drag::Resize: m_view.setHeaderWidth(std::max(static_cast<int>(event.position().x()), 1)); break;
    case Drag::Measure:
        m_state.setMarked(between(m_press->time, snappedTime(scene, m_view.frame().edges, position)));
        break;
    case Drag::Zoom: m_view.setZoomPreview(between(m_press->time, scene.axis().timeAt(position.x()))); break;
    case Drag::Pan: {
        const Time shift =
            std::llround(moved.x() * static_cast<double>(m_press->range.duration()) / scene.axis().width);
        m_state.setRange({m_press->range.start - shift, m_press->range.end - shift}, ViewState::Move::Step);
        [[fallthrough]];
    }
    case Drag::Scroll: m_view.verticalScrollBar()->setValue(m_press->scroll - moved.y()); break;
    }
}

void Gestures::release(const QMouseEvent& event)
{
    const std::optional<Press> press = std::exchange(m_press, {});
    m_view.viewport()->unsetCursor();
    if (press && !press->hasMoved && event.button() == Qt::LeftButton) {
        click(press->position, false);
    } else if (press && press->hasMoved && press->drag == Drag::Zoom) {
        m_view.setZoomPreview(std::nullopt);
        m_state.setRange(between(press->time, m_view.scene().axis().timeAt(inDevicePixels(event.position()).x())));
    }
}

void Gestures::click(QPoint position, bool isDouble)
{
    const Scene scene = m_view.scene();
    const PlacedRow* placed = scene.rowAt(position.y());
    if (position.y() < scene.metrics.rulerHeight) {
        m_state.setMarked(std::nullopt);
        return;
    }
    m_view.setCurrentRow(placed);
    if (placed && position.x() < scene.axis().left) {
        clickTitle(position);
    } else if (placed && scene.opened->rows[placed->row].gpu && !placed->isFolded) {
        m_state.selectGpu(*scene.opened->rows[placed->row].gpu);
    } else {
        m_state.select(
            [scene, position](const OpenedTrace&, const LatestJob::Checkpoint&) { return scene.pickAt(position); },
            isDouble ? ViewState::Reveal::Zoom : ViewState::Reveal::No);
    }
}

void Gestures::clickTitle(QPoint position)
{
    const Scene scene = m_view.scene();
    const Metrics& metrics = scene.metrics;
    const PlacedRow& placed = *scene.rowAt(position.y());
    const Row& row = scene.opened->rows[placed.row];
    const bool isOnLastLane = (position.y() - scene.topOf(placed)) / metrics.laneHeight == placed.lanes - 1;
    const bool isOnFoldMark = position.x() < metrics.padding + ((row.indent + 1) * metrics.indent);
    if (isOnLastLane && row.track && scene.opened->trace->tracks()[*row.track].depths > RowLayout::usualLanes)
        m_view.apply(TimelineView::RowCommand::Deepen);
    else if (row.gpu && !isOnFoldMark)
        m_state.selectGpu(*row.gpu);
    else if (placed.hasChildren && (isOnFoldMark || !row.track)) // A row with bars is clicked to be pinned, too.
        m_view.apply(TimelineView::RowCommand::Fold);
}

void Gestures::showTitleTip(QPoint position, QPoint global)
{
    constexpr std::size_t longestTip = 1000;
    const Scene scene = m_view.scene();
    const PlacedRow* placed = position.x() < scene.metrics.headerWidth ? scene.rowAt(position.y()) : nullptr;
    const Row* row = placed ? &scene.opened->rows[placed->row] : nullptr;
    QToolTip::showText(
        global,
        row ? "<p>" + htmlText(elide(printable(row->fullTitle.empty() ? row->title : row->fullTitle), longestTip)) +
                  "</p>"
            : "",
        &m_view);
}

QPoint Gestures::inDevicePixels(QPointF position) const
{
    return (position * m_view.scale()).toPoint();
}

} // namespace warpline
