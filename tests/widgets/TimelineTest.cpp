// The timeline and the inspector, driven by synthetic mouse events and judged by what they draw.

#include "tests/support/Traces.h"
#include "tests/widgets/Driving.h"
#include "widgets/OpenedTrace.h"
#include "widgets/ViewState.h"
#include "widgets/panels/Inspector.h"
#include "widgets/timeline/Palette.h"
#include "widgets/timeline/TimelineImage.h"
#include "widgets/timeline/TimelineView.h"

#include <QtTest/qtestmouse.h>

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using namespace testing;

class Timeline : public Test {
protected:
    void show()
    {
        m_state.setOpened(std::make_shared<const OpenedTrace>(m_sketch.finish()));
        m_view.resize(1200, 600);
        m_view.show();
        settle();
    }

    void showSmallRun()
    {
        sketchSmallRun(m_sketch);
        show();
    }

    void settle()
    {
        ASSERT_TRUE(soon([&] { return m_state.isIdle() && m_view.isIdle(); }));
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

    void wheel(QPoint position, int notches, Qt::KeyboardModifiers modifiers = {})
    {
        QWheelEvent event(position, position, {}, {0, 120 * notches}, {}, modifiers, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(m_view.viewport(), &event);
        settle();
    }

    QRgb pixel(QPoint position) { return m_view.viewport()->grab().toImage().pixel(position); }
    std::string inspected() const { return m_inspector.toPlainText().toStdString(); }

    std::vector<std::string> texts() const
    {
        std::vector<std::string> all;
        for (const DrawList::Layer& layer : m_view.frame().layers) {
            for (const DrawList::Text& text : layer.texts)
                all.push_back(text.text.toStdString());
        }
        return all;
    }

    std::vector<QLine> lines() const
    {
        std::vector<QLine> all;
        for (const DrawList::Layer& layer : m_view.frame().layers) {
            for (const DrawList::Line& line : layer.lines)
                all.push_back(line.line);
        }
        return all;
    }

    Sketch m_sketch;
    ViewState m_state;
    TimelineView m_view{m_state};
    Inspector m_inspector{m_state};
};

constexpr Time inRelax = 600 * microsecond;

TEST_F(Timeline, OpensOnTheGpusWorkWithBarsWhereTheEventsAre)
{
    showSmallRun();
    EXPECT_EQ(m_state.range(), withMargin({20 * microsecond, 900 * microsecond}));
    EXPECT_THAT(texts(), IsSupersetOf({"Compute", "relax", "75.0%", "Memcpy HtoD", "step", "200 µs"}));
    EXPECT_EQ(pixel(at("relax", inRelax)),
              palette::colorOf({.kind = EventKind::Kernel}, "void solver::relax<float>(float*, int)"));
    EXPECT_EQ(pixel(at("relax", 850 * microsecond)), palette::background);
    EXPECT_THAT(inspected(), HasSubstr("Click a bar"));
}

TEST_F(Timeline, ClickingAKernelFillsTheInspectorAndJoinsItToItsLaunch)
{
    showSmallRun();
    click(at("relax", inRelax));
    EXPECT_THAT(inspected(), AllOf(HasSubstr("void solver::relax<float>(float*, int)"), HasSubstr("GPU's time running"),
                                   HasSubstr("Launch latency\n60.00 µs"), HasSubstr("Occupancy\n50.0%")));
    ASSERT_THAT(lines(), SizeIs(1));
    const int lane = m_view.scene().metrics.laneHeight;
    EXPECT_LE((lines()[0].p1() - at("Runtime API", 140 * microsecond)).manhattanLength(), lane);
    EXPECT_LE((lines()[0].p2() - at("relax", 200 * microsecond)).manhattanLength(), lane);
    EXPECT_EQ(pixel(at("Runtime API", 190 * microsecond)), palette::linked);
    EXPECT_EQ(pixel(at("Stream 7 (default)", 800 * microsecond)), palette::selected);
}

TEST_F(Timeline, ClickingALaunchMarksItsKernel)
{
    showSmallRun();
    click(at("Runtime API", 320 * microsecond));
    EXPECT_THAT(inspected(), AllOf(HasSubstr("CPU's time in the call"), HasSubstr("Work\nreduce")));
    EXPECT_THAT(lines(), SizeIs(1));
    EXPECT_EQ(pixel(at("Compute", 900 * microsecond, 1)), palette::linked);
}

TEST_F(Timeline, EachLaneIsHitByItselfAndEmptySpaceDeselects)
{
    showSmallRun();
    click(at("NVTX", 100 * microsecond, 1));
    EXPECT_THAT(inspected(), StartsWith("NVTX range\nupload"));
    click(at("NVTX", 500 * microsecond, 1));
    EXPECT_EQ(m_state.selection(), nullptr);
}

TEST_F(Timeline, TheWheelZoomsAroundThePointerAndNoFurtherOutThanTheTrace)
{
    showSmallRun();
    const QPoint pointer = at("relax", inRelax);
    const TimeRange before = m_state.range();
    const Time under = m_view.scene().axis().timeAt(pointer.x());
    wheel(pointer, 5);
    EXPECT_LT(m_state.range().duration(), before.duration() / 5);
    EXPECT_NEAR(m_view.scene().axis().xOf(under), pointer.x(), 0.5);
    wheel(pointer, 100);
    EXPECT_EQ(m_state.range().duration(), 100);
    wheel(pointer, -100);
    EXPECT_EQ(m_state.range(), m_state.opened()->wholeView());
}

TEST_F(Timeline, DraggingCarriesTheBarsAlongAndSelectsNothing)
{
    showSmallRun();
    m_state.zoom(4);
    const QPoint from = at("relax", 450 * microsecond);
    const QPoint to = from + QPoint(200, 0);
    QTest::mousePress(m_view.viewport(), Qt::LeftButton, {}, from);
    QTest::mouseMove(m_view.viewport(), to);
    QTest::mouseRelease(m_view.viewport(), Qt::LeftButton, {}, to);
    settle();
    EXPECT_NEAR(at("relax", 450 * microsecond).x(), to.x(), 1);
    EXPECT_EQ(m_state.selection(), nullptr);

    const TimeRange dragged = m_state.range();
    wheel(from, -1, Qt::ShiftModifier);
    EXPECT_GT(m_state.range().start, dragged.start);
    EXPECT_EQ(m_state.range().duration(), dragged.duration());
}

TEST_F(Timeline, DoubleClickingZoomsToTheBar)
{
    showSmallRun();
    QTest::mouseDClick(m_view.viewport(), Qt::LeftButton, {}, at("reduce", 750 * microsecond));
    settle();
    EXPECT_EQ(m_state.range(), (TimeRange{600 * microsecond, 1000 * microsecond}));
}

TEST_F(Timeline, ClickingATitleFoldsItsRows)
{
    showSmallRun();
    const QPoint title(60, at("Streams", 0).y());
    click(title);
    EXPECT_THAT(texts(), Not(Contains("Stream 13")));
    click(title);
    EXPECT_THAT(texts(), Contains("Stream 13"));
}

TEST_F(Timeline, TheLineLeadsToTheRowThatHidesAFoldedLaunch)
{
    showSmallRun();
    click({60, at("Thread 100 (main)", 0).y()});
    click(at("relax", inRelax));
    EXPECT_THAT(lines(), SizeIs(1));
    EXPECT_EQ(pixel(at("Thread 100 (main)", 190 * microsecond)), palette::linked);
}

TEST_F(Timeline, AFourByteCopyInATenMinuteTraceCanBeSeenAndClicked)
{
    m_sketch.kernel("first", {0, 10});
    m_sketch.copy(CopyDirection::DeviceToHost, 4, {300 * second, (300 * second) + 900});
    m_sketch.kernel("last", {600 * second, (600 * second) + 10});
    show();
    const QPoint mark = at("Memcpy DtoH", 300 * second);
    EXPECT_EQ(pixel(mark), palette::colorOf({.kind = EventKind::Copy, .subtype = 2}, ""));
    click(mark + QPoint(2, 0));
    EXPECT_THAT(inspected(), HasSubstr("Size\n4 B"));
}

TEST_F(Timeline, ADenseRowIsFilledAsHighAsItIsBusyInFewRectangles)
{
    for (Time start = 0; start < second; start += 10 * microsecond)
        m_sketch.kernel("tick", {start, start + (2 * microsecond)});
    show();
    const QRgb color = palette::colorOf({.kind = EventKind::Kernel}, "tick");
    const QPoint middle = at("tick", second / 2);
    EXPECT_NE(pixel(middle), color);
    EXPECT_NE(pixel(middle), palette::background);
    EXPECT_EQ(pixel(middle + QPoint(0, (m_view.scene().metrics.laneHeight / 2) - 4)), color);
    EXPECT_LT(m_view.frame().layers.at(2).fills.size(), 6000U);
}

TEST_F(Timeline, MarkupInANameIsShownAsText)
{
    m_sketch.kernel("<b>bold</b> &amp; %1 <img src=x>", {0, 1000});
    show();
    click(at("Compute", 500));
    EXPECT_THAT(inspected(), HasSubstr("<b>bold</b> &amp; %1 <img src=x>"));
}

TEST_F(Timeline, ManyRowsScrollAndAPictureHoldsThemAll)
{
    for (Time index = 0; index < 100; ++index)
        m_sketch.kernel("k" + std::to_string(index), {index * 1000, (index * 1000) + 900 - index});
    show();
    EXPECT_THAT(texts(), Not(Contains("k99")));
    const Scene unscrolled = m_view.scene();
    const QPoint last = at("k99", 99'400);
    for (int turn = 0; turn < 10; ++turn)
        wheel({20, 300}, -5);
    EXPECT_THAT(texts(), Contains("k99"));

    const TempFolder folder;
    saveTimelinePng(m_view.scene(), folder / "out.png", Overwrite::No);
    const QImage picture(QString::fromStdString(folder / "out.png"));
    EXPECT_EQ(picture.size(),
              QSize(unscrolled.size.width(), unscrolled.metrics.rulerHeight + unscrolled.layout->height()));
    EXPECT_EQ(picture.pixel(last), palette::colorOf({.kind = EventKind::Kernel}, "k99"));
}

} // namespace
} // namespace warpline::test
