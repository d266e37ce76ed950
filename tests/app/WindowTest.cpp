#include "core/import/OpenTrace.h"
#include "core/protocol/Installation.h"
#include "tests/app/WindowFixture.h"
#include "tests/standin/Setting.h"
#include "tests/support/Traces.h"
#include "widgets/panels/Banner.h"
#include "widgets/panels/Inspector.h"
#include "widgets/panels/ProfileDialog.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QSpinBox>
#include <QStatusBar>
#include <QTimer>

namespace warpline::test {
namespace {

using namespace testing;

TEST_F(Window, TheWelcomePageOpensTheDemoAndKeysMoveTheView)
{
    QTest::mouseClick(&find<QAbstractButton>("demo"), Qt::LeftButton);
    ASSERT_TRUE(shows("demo.wlt"));
    EXPECT_TRUE(find<Inspector>().isVisible());
    const TimeRange work = state().range();
    press(Qt::Key_Plus, {});
    EXPECT_NEAR(static_cast<double>(state().range().duration()), static_cast<double>(work.duration()) / 2, 1);
    press(Qt::Key_0, {});
    EXPECT_EQ(state().range(), state().opened()->wholeView());
    press(Qt::Key_G, {});
    EXPECT_EQ(state().range(), work);
}

TEST_F(Window, SaveAsAndExportWriteFilesAndTheCopyIsARecentTraceNextTime)
{
    m_window->open({pathOf(Part::DemoTrace)});
    ASSERT_TRUE(shows("demo.wlt"));
    press(Qt::Key_S);
    chooseFile(m_folder / "copy");
    ASSERT_TRUE(shows("copy.wlt"));
    EXPECT_TRUE(eventsOf(*openTrace(m_folder / "copy.wlt")) == eventsOf(*openTrace(pathOf(Part::DemoTrace))));
    press(Qt::Key_E);
    find<QSpinBox>("width").setValue(900);
    QTest::keyClick(&find<QSpinBox>("width"), Qt::Key_Return);
    chooseFile(m_folder / "picture");
    EXPECT_TRUE(soon([&] { return QImage(QString::fromStdString(m_folder / "picture.png")).width() == 900; }));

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
    EXPECT_EQ(summarize(*openTrace(m_folder / "both.wlt")).kernels, 1406U);
}

TEST_F(Window, AFileThatIsNoTraceIsExplainedAndTheOpenOneIsKept)
{
    m_window->open({pathOf(Part::DemoTrace)});
    ASSERT_TRUE(shows("demo.wlt"));
    writeFile(m_folder / "notes.wlt", "notes");
    press(Qt::Key_O);
    chooseFile(m_folder / "notes.wlt");
    ASSERT_TRUE(says("notes.wlt is not a trace"));
    QTest::mouseClick(find<StatusScreen>().findChild<QAbstractButton*>(), Qt::LeftButton);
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
    EXPECT_EQ(m_window->currentTab(), nullptr);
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
    EXPECT_EQ(state().opened()->summary.kernels, 12U);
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
    EXPECT_EQ(state().opened()->summary.kernels, 5U);
    EXPECT_THAT(find<Banner>().text().toStdString(), HasSubstr("stopped on request"));
}

class RunningOn : public RecordingWindow {
protected:
    void profileTwoSeconds(const std::string& program, const std::string& arguments)
    {
        press(Qt::Key_N);
        find<QComboBox>("part").setCurrentText("A stretch of time");
        type(find<QLineEdit>("duration"), "2");
        runFromDialog(program, arguments);
    }
};

TEST_F(RunningOn, TheProgramCanOutliveTheWindow)
{
    profileTwoSeconds("sh", "-c '$0 5; read nothing; echo the end' " + testFile("standin/target"));
    ASSERT_TRUE(shows(""));
    const std::string log = m_window->currentTab()->path().toStdString() + ".log";
    QTimer::singleShot(0, [&] {
        for (QAbstractButton* button : find<QMessageBox>().buttons()) {
            if (button->text().contains("leave"))
                button->click();
        }
    });
    ASSERT_TRUE(m_window->close());
    m_window.reset();
    EXPECT_TRUE(
        eventually([&] { return std::filesystem::exists(log) && readFile(log).find("the end") != std::string::npos; }));
}

TEST_F(RunningOn, TheTraceOpensAtOnceAndTheEndingIsToldLater)
{
    profileTwoSeconds(testFile("standin/target"), "5 wait");
    ASSERT_TRUE(shows("target-001.wlt"));
    const auto trace = state().opened();
    EXPECT_EQ(trace->summary.kernels, 5U);
    EXPECT_THAT(m_window->statusBar()->currentMessage().toStdString(), HasSubstr("runs on unrecorded"));
    EXPECT_EQ(Settings(settingsPath()).profile().duration, 2);
    Q_EMIT m_window->currentTab()->analyzeWanted();
    EXPECT_THAT(find<Banner>().text().toStdString(), HasSubstr("still running"));

    press(Qt::Key_Period);
    EXPECT_TRUE(soon([&] { return m_window->statusBar()->currentMessage().isEmpty(); }));
    EXPECT_EQ(m_window->currentTab()->finished(), trace);
    EXPECT_EQ(find<Banner>().text(), "The program was stopped on request.");
}

TEST_F(RecordingWindow, TheTimelineGrowsWhileTheProgramRunsAndKeepsTheUsersView)
{
    profile("sh", "-c '$0 5 pause 5; read go; $0 20; read go' " + testFile("standin/target"));
    const auto hasKernels = [&](std::uint64_t count) {
        return soon([&] { return state().opened() && state().opened()->summary.kernels == count; });
    };
    ASSERT_TRUE(hasKernels(10));
    EXPECT_TRUE(state().opened()->isLive);
    EXPECT_THAT(state().opened()->incidents, IsEmpty());
    find<TimelineView>().setFocus();
    press(Qt::Key_Plus, {});
    press(Qt::Key_Right, {});
    ASSERT_TRUE(soon([&] { return state().selection() != nullptr; }));
    const TimeRange view = state().range();

    auto& input = find<QLineEdit>("consoleInput");
    QTest::keyClick(&input, Qt::Key_Return);
    ASSERT_TRUE(hasKernels(30));
    EXPECT_THAT(find<Inspector>().text().toStdString(), HasSubstr("step()"));
    QTest::keyClick(&input, Qt::Key_Return);
    ASSERT_TRUE(shows(""));
    EXPECT_EQ(state().range(), view);
}

TEST_F(Window, ACommandFromTheShellSkipsTheDialogAndKeepsItsBytes)
{
    Settings(settingsPath()).setProfile({.traceFolder = m_folder.path()});
    m_window->profile({.command = {"sh", "-c", R"(printf %s "$1" > "$0")", m_folder / "seen", "\xff -style"}});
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

TEST(Plot, TakesAStretchOfTimeRowsAndAScaleAndDrawsAKernelsDurations)
{
    const TempFolder folder;
    const auto plot = [&](const std::string& chart, const std::string& name, std::vector<std::string> options) {
        options.insert(options.begin(), {"plot", chart, pathOf(Part::DemoTrace), "-f", "-o", folder / name});
        return runWarpline(options);
    };
    const Time first = eventsNamed(*openTrace(pathOf(Part::DemoTrace)), "nudge(float*)").front().start;
    EXPECT_EQ(plot("timeline", "a.svg",
                   {"--from", std::to_string(first), "--to", std::to_string((first / microsecond) + 20'000) + "us",
                    "--rows", "saxpy", "--color-by", "stream"})
                  .status,
              0);
    EXPECT_THAT(readFile(folder / "a.svg"),
                AllOf(HasSubstr("20.00 ms in view"), HasSubstr("Stream 7 (default)"), Not(HasSubstr("nudge"))));
    EXPECT_EQ(plot("durations", "b.svg", {"--kernel", "nudge"}).status, 0);
    EXPECT_THAT(readFile(folder / "b.svg"), HasSubstr("Duration of 1,200 launches"));
    EXPECT_EQ(plot("durations", "c.png", {"--scale", "2"}).status, 0);
    EXPECT_EQ(QImage(QString::fromStdString(folder / "c.png")).size(), QSize(1280, 800));
    EXPECT_THAT(plot("timeline", "d.pdf", {"--from", "9s", "--to", "10s"}),
                FieldsAre(1, "", HasSubstr("leave nothing")));
    EXPECT_THAT(plot("timeline", "d.pdf", {"--from", "soon"}), FieldsAre(2, "", HasSubstr("takes a time")));
    EXPECT_THAT(plot("durations", "d.pdf", {"--kernel", "missing"}), FieldsAre(1, "", HasSubstr("no kernel has")));
    EXPECT_THAT(plot("durations", "d.pdf", {"--rows", "GPU"}), FieldsAre(2, "", HasSubstr("does not apply")));
}

TEST(Licence, TheWindowLinksNothingOfNvidiasAndNoLauncher)
{
    const std::string symbols = Child({"sh", "-c", R"(objdump -p "$0"; nm -C "$0")", pathOf(Part::Window)}).wait().out;
    EXPECT_THAT(symbols, AllOf(HasSubstr("libQt6Widgets"), Not(ContainsRegex("libcu(da|pti)|probeDriver| dlopen"))));
}

TEST_F(Window, TheFlightRecorderGetsItsTriggerFileAndFactorFromTheDialog)
{
    if (!isInstalled(Part::Collector))
        GTEST_SKIP() << "the collector was not built";
    Settings(settingsPath())
        .setProfile({.environment = standInEnvironment(),
                     .traceFolder = m_folder / "traces",
                     .keep = 2,
                     .triggerFile = m_folder / "go",
                     .slowStep = 0});
    profile(testFile("standin/looping"), m_folder.path());
    ASSERT_TRUE(prints("step 0"));
    writeFile(m_folder / "go", "");
    ASSERT_TRUE(shows("looping-001-001.wlt"));
    EXPECT_EQ(state().opened()->trace->catalog().run.trigger.cause, Trigger::Cause::File);
    EXPECT_THAT(Settings(settingsPath()).profile().recordArguments("run.wlt"), testing::Contains("--slow-step=0"));
    writeFile(m_folder / "done", "");
    EXPECT_TRUE(shows("looping-001.wlt"));
}

TEST_F(Window, TheTriggerButtonOfAnArmedRunOpensATraceWhileTheProgramRunsOn)
{
    if (!isInstalled(Part::Collector))
        GTEST_SKIP() << "the collector was not built";
    Settings(settingsPath())
        .setProfile(
            {.environment = standInEnvironment(), .traceFolder = m_folder / "traces", .duration = 1, .isArmed = true});
    profile(testFile("standin/looping"), m_folder.path());
    ASSERT_TRUE(prints("step 0"));
    TraceTab* running = m_window->currentTab();
    QPushButton* button = running->findChild<StatusScreen*>()->findChild<QPushButton*>();
    ASSERT_EQ(button->text(), "Trigger");
    QTest::mouseClick(button, Qt::LeftButton);
    ASSERT_TRUE(shows("looping-001-001.wlt"));
    EXPECT_NE(m_window->currentTab(), running);
    EXPECT_THAT(eventsOf(*state().opened()->trace, EventKind::Kernel), testing::Not(testing::IsEmpty()));
    writeFile(m_folder / "crash", "");
    EXPECT_TRUE(soon([&] { return !button->isVisibleTo(running); }));
    EXPECT_EQ(m_window->currentTab(), running);
    EXPECT_TRUE(std::ranges::any_of(running->findChild<StatusScreen*>()->findChildren<QLabel*>(),
                                    [](const QLabel* label) { return label->text().contains("signal 6"); }));
}

} // namespace
} // namespace warpline::test
