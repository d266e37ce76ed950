#pragma once

#include "tests/support/Traces.h"
#include "tests/widgets/Driving.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Selection.h"
#include "widgets/ViewState.h"
#include "widgets/panels/Inspector.h"
#include "widgets/timeline/TimelinePane.h"
#include "widgets/timeline/TimelineView.h"

#include <QtTest/qtestmouse.h>

#include <gmock/gmock.h>

namespace warpline::test {

/// A timeline and an inspector, driven by synthetic mouse events and judged by what they draw.
class Timeline : public testing::Test {
protected:
    void show()
    {
        m_state.setOpened(std::make_shared<const OpenedTrace>(m_sketch.finish()));
        m_pane.resize(1200, 640);
        m_pane.show();
        settle();
    }

    void showSmallRun()
    {
        sketchSmallRun(m_sketch);
        show();
    }

    void settle()
    {
        ASSERT_TRUE(soon([&] { return m_state.isIdle() && m_view.isIdle() && m_inspector.isIdle(); }));
    }

    /// The middle of a lane of the row with that title.
    QPoint at(const std::string& title, Time time, int depth = 0) const
    {
        const Scene scene = m_view.scene();
        for (const PlacedRow& row : scene.layout->rows()) {
            if (scene.opened->rows[row.row].title == title)
                return {scene.axis().columnOf(time),
                        scene.topOf(row) + (scene.metrics.laneHeight * ((2 * depth) + 1) / 2)};
        }
        throw std::runtime_error("no row is called " + title);
    }

    void click(QPoint position)
    {
        QTest::mouseClick(m_view.viewport(), Qt::LeftButton, {}, position);
        settle();
    }

    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mousePress(m_view.viewport(), Qt::LeftButton, modifiers, from);
        QTest::mouseMove(m_view.viewport(), to);
        QTest::mouseRelease(m_view.viewport(), Qt::LeftButton, modifiers, to);
        settle();
    }

    void wheel(QPoint position, int notches, Qt::KeyboardModifiers modifiers = {})
    {
        QWheelEvent event(position, position, {}, {0, 120 * notches}, {}, modifiers, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(m_view.viewport(), &event);
        settle();
    }

    QRgb pixel(QPoint position) { return m_view.viewport()->grab().toImage().pixel(position); }
    std::string inspected() const { return m_inspector.text().toStdString(); }

    std::vector<std::string> texts() const { return textsOf(m_view.frame().list); }

    static std::vector<std::string> textsOf(const DrawList& list)
    {
        std::vector<std::string> all;
        for (const DrawList::Layer& layer : list.layers) {
            for (const DrawList::Text& text : layer.texts)
                all.push_back(text.text.toStdString());
        }
        return all;
    }

    std::vector<QLine> lines() const
    {
        std::vector<QLine> all;
        for (const DrawList::Layer& layer : m_view.frame().list.layers) {
            for (const DrawList::Line& line : layer.lines)
                all.push_back(line.line);
        }
        return all;
    }

    Sketch m_sketch;
    ViewState m_state;
    TimelinePane m_pane{m_state};
    TimelineView& m_view = m_pane.view();
    const Theme& m_theme = Appearance().theme();
    Inspector m_inspector{m_state};
};

} // namespace warpline::test
