#pragma once

#include "widgets/LatestJob.h"
#include "widgets/timeline/Scene.h"

#include <QAbstractScrollArea>

#include <optional>

namespace warpline {

class ViewState;

/// The timeline. It turns input into changes of the view state, and paints the newest frame that has been drawn for
/// it. It never reads the trace's file itself.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(ViewState& state, QWidget* parent = nullptr);

    /// What is being shown. Only while a trace is open.
    Scene scene() const;
    const DrawList& frame() const { return m_frame; }
    bool isIdle() const { return m_drawing.isIdle(); }

Q_SIGNALS:
    void failed(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Press {
        QPoint position;
        TimeRange range;
        int scroll = 0;
        bool isDrag = false;
    };

    void showOpened();
    void layOut();
    void redraw();
    void click(QPoint position, bool isDouble);
    void pan(TimeRange from, double pixels);
    QPoint inDevicePixels(QPointF position) const;

    ViewState& m_state;
    Metrics m_metrics;
    double m_scale = 1;
    std::set<std::size_t> m_folded;
    std::shared_ptr<const RowLayout> m_layout;
    std::optional<Press> m_press;
    DrawList m_frame;
    LatestJob m_drawing;
};

} // namespace warpline
