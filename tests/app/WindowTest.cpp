// The whole window, driven by synthetic keys and clicks. It records through the real `warpline`.

#include "app/gui/MainWindow.h"
#include "core/import/OpenTrace.h"
#include "core/model/Installation.h"
#include "tests/standin/Setting.h"
#include "tests/widgets/Driving.h"
#include "widgets/OpenedTrace.h"
#include "widgets/panels/Banner.h"
#include "widgets/panels/Console.h"
#include "widgets/panels/Inspector.h"
#include "widgets/panels/ProfileDialog.h"
#include "widgets/panels/StatusPage.h"
#include "widgets/timeline/TimelineView.h"

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using namespace testing;

class Window : public Test {
protected:
    Window() { start(); }

    QString settingsPath() const { return QString::fromStdString(m_folder / "settings.ini"); }

    void start()
    {
        m_window.emplace(settingsPath());
        m_window->show();
    }

    template <typename Widget>
    Widget& find(const QString& name = {})
    {
        Widget* found = nullptr;
        if (!soon([&] { return (found = m_window->findChild<Widget*>(name)) != nullptr; }))
            throw std::runtime_error("there is no such widget");
        return *found;
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        m_window->activateWindow();
        ASSERT_TRUE(soon([&] { return m_window->isActiveWindow(); }));
        QTest::keyClick(&*m_window, key, modifiers);
    }

    static void type(QLineEdit& field, const std::string& text)
    {
        field.selectAll();
        QTest::keyClick(&field, Qt::Key_Backspace);
        QTest::keyClicks(&field, QString::fromStdString(text));
    }

    void profile(const std::string& program, const std::string& arguments)
    {
        press(Qt::Key_N);
        type(find<QLineEdit>("program"), program);
        type(find<QLineEdit>("arguments"), arguments);
        type(find<QLineEdit>("traceFolder"), m_folder / "traces");
        QTest::keyClick(&find<QLineEdit>("program"), Qt::Key_Return);
    }

    void chooseFile(const std::string& path)
    {
        auto& name = find<QLineEdit>("fileNameEdit");
        name.setText(QString::fromStdString(path));
        QTest::keyClick(&name, Qt::Key_Return);
        ASSERT_TRUE(soon([&] { return m_window->findChild<QFileDialog*>() == nullptr; }));
    }

    bool shows(const std::string& name)
    {
        return soon([&] {
            return m_window->windowTitle().toStdString().starts_with(name) && find<TimelineView>().isVisible();
        });
    }

    bool says(const QString& words)
    {
        return soon([&] { return find<StatusPage>().isVisible() && find<StatusPage>().text().contains(words); });
    }

    bool prints(const QString& words)
    {
        return soon([&] { return find<Console>().text().contains(words); });
    }

    TempFolder m_folder;
    std::optional<MainWindow> m_window;
};

TEST_F(Window, TheWelcomePageOpensTheDemoAndKeysMoveTheView)
{
    QTest::mouseClick(&find<QAbstractButton>("demo"), Qt::LeftButton);
    ASSERT_TRUE(shows("demo.wlt"));
    EXPECT_TRUE(find<Inspector>().isVisible());
    const ViewState& state = m_window->state();
    const TimeRange work = state.range();
    press(Qt::Key_Plus, {});
    EXPECT_NEAR(static_cast<double>(state.range().duration()), static_cast<double>(work.duration()) / 2, 1);
    press(Qt::Key_0, {});
    EXPECT_EQ(state.range(), state.opened()->wholeView());
    press(Qt::Key_G, {});
    EXPECT_EQ(state.range(), work);
}

TEST_F(Window, SaveAsAndExportWriteFilesAndTheCopyIsARecentTraceNextTime)
{
    m_window->open({pathOf(Part::DemoTrace)});
    ASSERT_TRUE(shows("demo.wlt"));
    press(Qt::Key_S);
    chooseFile(m_folder / "copy");
    ASSERT_TRUE(shows("copy.wlt"));
    EXPECT_EQ(readFile(m_folder / "copy.wlt"), readFile(pathOf(Part::DemoTrace)));
    press(Qt::Key_E);
    chooseFile(m_folder / "picture");
    EXPECT_TRUE(soon([&] {
        return QImage(QString::fromStdString(m_folder / "picture.png")).width() ==
               find<TimelineView>().viewport()->width();
    }));

    start();
    auto& recent = find<QListWidget>();
    ASSERT_EQ(recent.count(), 1);
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualItemRect(recent.item(0)).center());
    EXPECT_TRUE(shows("copy.wlt"));
}

TEST_F(Window, SeveralFilesOpenAsOneAndSaveAsOne)
{
    const std::string other = WARPLINE_FIXTURES "/format-1/mixed.wlt";
    m_window->open({pathOf(Part::DemoTrace), other});
    ASSERT_TRUE(shows("demo.wlt and 1 more"));
    press(Qt::Key_S);
    chooseFile(m_folder / "both");
    ASSERT_TRUE(shows("both.wlt"));
    EXPECT_EQ(summarize(*openTrace(m_folder / "both.wlt")).kernels, 466U);
}

TEST_F(Window, AFileThatIsNoTraceIsExplainedAndTheOpenOneIsKept)
{
    m_window->open({pathOf(Part::DemoTrace)});
    ASSERT_TRUE(shows("demo.wlt"));
    writeFile(m_folder / "notes.wlt", "notes");
    press(Qt::Key_O);
    chooseFile(m_folder / "notes.wlt");
    ASSERT_TRUE(says("notes.wlt is not a trace"));
    QTest::mouseClick(find<StatusPage>().findChild<QAbstractButton*>(), Qt::LeftButton);
    EXPECT_TRUE(shows("demo.wlt"));
}

TEST_F(Window, TheConsoleShowsOutputAsItComesAndTakesInput)
{
    // Like C and Python, sed holds its output back unless it goes to a terminal.
    profile("sed", "'s/.*/got &/'");
    auto& input = find<QLineEdit>("consoleInput");
    ASSERT_TRUE(soon([&] { return input.isVisible(); }));
    type(input, "one");
    QTest::keyClick(&input, Qt::Key_Return);
    EXPECT_TRUE(prints("got one"));
    EXPECT_TRUE(says("Recording sed"));
    QTest::mouseClick(input.parentWidget()->findChild<QAbstractButton*>(), Qt::LeftButton);
    EXPECT_TRUE(says("Nothing was recorded"));
}

TEST_F(Window, AMissingProgramIsExplainedAndTheDialogRemembersIt)
{
    profile("./missing", "a 'b c'");
    EXPECT_TRUE(says("Cannot run ./missing: there is no such file"));
    start();
    press(Qt::Key_R); // Must not start what an earlier window ran.
    EXPECT_FALSE(find<StatusPage>().isVisible());
    press(Qt::Key_N);
    EXPECT_THAT(find<ProfileDialog>().settings().command, ElementsAre("./missing", "a", "b c"));
}

TEST_F(Window, AFolderForTracesThatCannotBeMadeIsExplained)
{
    writeFile(m_folder / "traces", "a file");
    profile("true", "");
    EXPECT_TRUE(says("Cannot create the folder"));
}

class RecordingWindow : public Window {
protected:
    void SetUp() override
    {
        if (!isInstalled(Part::Collector))
            GTEST_SKIP() << "the collector was not built";
        Settings(settingsPath()).setProfile({.environment = standInEnvironment()});
    }
};

TEST_F(RecordingWindow, EachRunGetsANumberedTraceAndItsTimeline)
{
    profile(testFile("standin/target"), "12");
    ASSERT_TRUE(shows("target-001.wlt"));
    EXPECT_EQ(m_window->state().opened()->summary.kernels, 12U);
    press(Qt::Key_R);
    ASSERT_TRUE(shows("target-002.wlt"));
    EXPECT_EQ(summarize(*openTrace(m_folder / "traces/target-001.wlt")).kernels, 12U);
}

TEST_F(RecordingWindow, StopEndsTheProgramAndShowsWhatWasRecorded)
{
    profile(testFile("standin/target"), "5 wait");
    ASSERT_TRUE(prints("waiting"));
    press(Qt::Key_Period);
    ASSERT_TRUE(shows("target-001.wlt"));
    EXPECT_EQ(m_window->state().opened()->summary.kernels, 5U);
    EXPECT_THAT(find<Banner>().text().toStdString(), HasSubstr("stopped on request"));
}

TEST_F(Window, ACommandFromTheShellSkipsTheDialogAndKeepsItsBytes)
{
    Settings(settingsPath()).setProfile({.traceFolder = m_folder.path()});
    m_window->profile({"sh", "-c", R"(printf %s "$1" > "$0")", m_folder / "seen", "\xff -style"});
    ASSERT_TRUE(says("Nothing was recorded"));
    EXPECT_EQ(readFile(m_folder / "seen"), "\xff -style");
}

TEST(StoredSettings, ThoseOfTheFirstReleaseAreRead)
{
    const TempFolder folder;
    writeFile(folder / "copy.ini", readFile(WARPLINE_FIXTURES "/format-1/warpline.ini"));
    const Settings settings(QString::fromStdString(folder / "copy.ini"));
    EXPECT_EQ(settings.profile(), (ProfileSettings{{"python3", "train.py", "--name", "a, b"},
                                                   "/data/run",
                                                   {"OMP_NUM_THREADS=4"},
                                                   "input.txt",
                                                   2.5,
                                                   1,
                                                   {true, false, true, true, true},
                                                   "/data/traces"}));
    EXPECT_EQ(settings.recentFiles(), QStringList{"/data/traces/train-001.wlt"});
}

TEST(Plot, DrawsWithoutADisplayAndReplacesNothingUnasked)
{
    const TempFolder folder;
    const Setting noDisplay{folder.path(), {"DISPLAY=:9999", "QT_QPA_PLATFORM=xcb"}};
    std::vector<std::string> command{"plot", "timeline", pathOf(Part::DemoTrace), "-o", "out.png", "--width", "900"};
    EXPECT_THAT(runWarpline(command, noDisplay), FieldsAre(0, "", "warpline: wrote out.png\n"));
    EXPECT_EQ(QImage(QString::fromStdString(folder / "out.png")).width(), 900);
    EXPECT_THAT(runWarpline(command, noDisplay), FieldsAre(1, "", HasSubstr("already exists")));
    command.emplace_back("-f");
    EXPECT_EQ(runWarpline(command, noDisplay).status, 0);
}

TEST(Licence, TheWindowLinksNothingOfNvidiasAndNoLauncher)
{
    const std::string symbols = Child({"sh", "-c", R"(objdump -p "$0"; nm -C "$0")", pathOf(Part::Window)}).wait().out;
    EXPECT_THAT(symbols, AllOf(HasSubstr("libQt6Widgets"), Not(ContainsRegex("libcu(da|pti)|probeDriver| dlopen"))));
}

} // namespace
} // namespace warpline::test
