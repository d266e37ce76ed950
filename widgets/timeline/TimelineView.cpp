#include "widgets/timeline/TimelineView.h"

#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/ViewState.h"
#include "widgets/timeline/Palette.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace warpline {
namespace {

constexpr double zoomPerNotch = 1.4;
constexpr double anglePerNotch = 120;
/// In Qt's pixels: how far the pointer may wander during a click, and how far from a bar a click still hits it.
constexpr int clickSlack = 4;

} // namespace

TimelineView::TimelineView(ViewState& state, QWidget* parent)
    : QAbstractScrollArea(parent), m_state(state), m_metrics(font(), 1)
{
    setFrameShape(NoFrame);
    setAccessibleName("Timeline");
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&state, &ViewState::openedChanged, this, &TimelineView::showOpened);
    connect(&state, &ViewState::rangeChanged, this, &TimelineView::redraw);
    connect(&state, &ViewState::selectionChanged, this, &TimelineView::redraw);
    connect(&m_drawing, &LatestJob::failed, this, &TimelineView::failed);
    showOpened();
}

Scene TimelineView::scene() const
{
    const QSize size = viewport()->size() * m_scale;
    Scene scene{m_state.opened(), m_layout, m_state.selection(),         m_metrics,
                m_state.range(),  size,     verticalScrollBar()->value()};
    scene.metrics.headerWidth = std::min(m_metrics.headerWidth, size.width() / 2);
    return scene;
}

void TimelineView::showOpened()
{
    m_drawing.cancel();
    m_folded.clear();
    m_frame = {};
    m_press.reset();
    layOut();
    verticalScrollBar()->setValue(0);
    viewport()->update();
}

void TimelineView::layOut()
{
    m_layout.reset();
    if (!m_state.opened())
        return;
    m_scale = devicePixelRatioF();
    m_metrics = Metrics(font(), m_scale);
    m_layout = std::make_shared<const RowLayout>(*m_state.opened(), m_folded, m_metrics.laneHeight);
    const int room = scene().size.height() - m_metrics.rulerHeight;
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(m_metrics.laneHeight);
    verticalScrollBar()->setRange(0, std::max(m_layout->height() - room, 0));
    redraw();
}

void TimelineView::redraw()
{
    if (!m_layout)
        return;
    m_drawing.follow([scene = scene()](const LatestJob::Checkpoint& /*checkpoint*/) { return scene.draw(); },
                     [this](DrawList frame) {
                         m_frame = std::move(frame);
                         viewport()->update();
                     });
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    if (m_layout && m_scale != devicePixelRatioF())
        layOut(); // The window has moved to another screen.
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), QColor(palette::background));
    painter.scale(1 / m_scale, 1 / m_scale);
    m_frame.paint(painter);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/)
{
    layOut();
}

void TimelineView::changeEvent(QEvent* event)
{
    QAbstractScrollArea::changeEvent(event);
    if (event->type() == QEvent::FontChange)
        layOut();
}

bool TimelineView::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || !m_layout)
        return QAbstractScrollArea::viewportEvent(event);
    const auto& help = static_cast<const QHelpEvent&>(*event);
    const QPoint position = inDevicePixels(help.pos());
    const PlacedRow* placed = position.x() < scene().metrics.headerWidth ? scene().rowAt(position.y()) : nullptr;
    const Row* row = placed ? &m_state.opened()->rows[placed->row] : nullptr;
    QToolTip::showText(help.globalPos(),
                       row ? "<p>" + htmlText(row->fullTitle.empty() ? row->title : row->fullTitle) + "</p>" : "",
                       this);
    return true;
}

void TimelineView::scrollContentsBy(int /*dx*/, int /*dy*/)
{
    redraw();
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    if (!m_layout)
        return;
    const TimeAxis axis = scene().axis();
    const int x = inDevicePixels(event->position()).x();
    const QPointF notches = QPointF(event->angleDelta()) / anglePerNotch;
    if (x < axis.left)
        QAbstractScrollArea::wheelEvent(event);
    else if (std::abs(notches.x()) > std::abs(notches.y()) || event->modifiers().testFlag(Qt::ShiftModifier))
        pan(axis.range, (notches.x() + notches.y()) * axis.width / 10);
    else
        m_state.zoom(std::pow(zoomPerNotch, notches.y()), static_cast<double>(x - axis.left) / axis.width);
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    if (m_layout && event->button() != Qt::RightButton)
        m_press = Press{inDevicePixels(event->position()), m_state.range(), verticalScrollBar()->value()};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_press)
        return;
    const QPoint moved = inDevicePixels(event->position()) - m_press->position;
    if (!m_press->isDrag && moved.manhattanLength() <= clickSlack * m_scale)
        return;
    m_press->isDrag = true;
    viewport()->setCursor(Qt::ClosedHandCursor);
    verticalScrollBar()->setValue(m_press->scroll - moved.y());
    if (m_press->position.x() >= scene().metrics.headerWidth)
        pan(m_press->range, moved.x());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event)
{
    viewport()->unsetCursor();
    if (const std::optional<Press> press = std::exchange(m_press, {});
        press && !press->isDrag && event->button() == Qt::LeftButton)
        click(press->position, false);
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event)
{
    m_press.reset();
    if (m_layout && event->button() == Qt::LeftButton)
        click(inDevicePixels(event->position()), true);
}

void TimelineView::click(QPoint position, bool isDouble)
{
    const Scene shown = scene();
    const TimeAxis axis = shown.axis();
    const PlacedRow* placed = shown.rowAt(position.y());
    const std::optional<TrackId> track = placed ? shown.opened->rows[placed->row].track : std::nullopt;
    if (position.x() < axis.left) {
        if (placed && placed->hasChildren && m_folded.erase(placed->row) == 0)
            m_folded.insert(placed->row);
        layOut();
    } else if (track) {
        const auto depth = static_cast<std::uint32_t>((position.y() - shown.topOf(*placed)) / m_metrics.laneHeight);
        const auto reach = static_cast<Time>(std::ceil(clickSlack * m_scale * axis.nanosecondsPerPixel()));
        m_state.selectNear(*track, depth, axis.timeAt(position.x() + 0.5), reach, isDouble);
    } else {
        m_state.clearSelection();
    }
}

void TimelineView::pan(TimeRange from, double pixels)
{
    const Time shift = std::llround(pixels * static_cast<double>(from.duration()) / scene().axis().width);
    m_state.setRange({from.start - shift, from.end - shift});
}

QPoint TimelineView::inDevicePixels(QPointF position) const
{
    return (position * m_scale).toPoint();
}

} // namespace warpline
