// What runs of any length rest on: journals in pieces, the watch on steps, and the live view's passes.

#include "core/analysis/steps/LoopWatch.h"
#include "core/derive/Passes.h"
#include "core/derive/steps/Loops.h"
#include "core/import/OpenTrace.h"
#include "core/journal/JournalWriter.h"
#include "core/store/LiveTrace.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Traces.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;

/// `names` is a Dictionary or a JournalWriter.
Event kernelIn(auto& names, const std::string& name, Time start)
{
    return {start, start + microsecond, names.intern(Sketch::stream(7)),
            names.intern(Signature{.kind = EventKind::Kernel, .name = names.intern(name)})};
}

TEST(JournalPieces, ReadAsOneJournalFromAnyPieceOn)
{
    const TempFolder folder;
    JournalWriter journal(folder / "a.wlj", 1);
    journal.add(Process{.pid = 5});
    journal.add(Device{.name = "Card"});
    journal.add(
        RangePart{1, RangeStage::Start, 5, journal.intern(Track{.kind = TrackKind::Nvtx}), journal.intern("long")});
    for (Time piece = 1; piece <= 12; ++piece) {
        journal.add(kernelIn(journal, "k" + std::to_string(piece % 2), piece * second));
        journal.flush();
    }
    journal.add(RangePart{1, RangeStage::End, 20 * second});
    journal.end();
    journal.flush();

    const std::vector<std::string> pieces = journalsIn(folder.path());
    ASSERT_THAT(pieces, SizeIs(13));
    EXPECT_EQ(onlyEvent(*openTrace(folder.path()), "long").duration(), (20 * second) - 5);
    for (std::size_t removed = 0; removed < 12; std::filesystem::remove(pieces[removed++])) {
        const TracePointer trace = openTrace(folder.path());
        EXPECT_THAT(eventsOf(*trace, EventKind::Kernel), SizeIs(12 - removed));
        EXPECT_THAT(trace->catalog().processes,
                    ElementsAre(AllOf(Field(&Process::pid, 5), Field(&Process::complete, true))));
        EXPECT_THAT(trace->catalog().devices, ElementsAre(Field(&Device::name, "Card")));
    }
}

TEST(JournalPieces, StayFewWithoutALauncherAndKeepTheDefaultStream)
{
    const TempFolder folder;
    JournalWriter journal(folder / "a.wlj", 1);
    journal.add(Process{.pid = 5});
    journal.add(Stream{.context = 1, .id = 7, .kind = StreamKind::LegacyDefault});
    for (std::uint32_t stream = 8; stream < 3008; ++stream) {
        journal.add(Stream{.id = stream});
        if (stream % 50 == 0)
            journal.flush();
    }
    journal.add(kernelIn(journal, "k", second));
    journal.flush();
    EXPECT_THAT(journalsIn(folder.path()), SizeIs(20));
    EXPECT_THAT(openTrace(folder.path())->catalog().streams, Contains(Field(&Stream::kind, StreamKind::LegacyDefault)));
}

class WatchingLoops : public Test {
protected:
    WatchingLoops() { m_watch.catalog().processes.push_back({.pid = 5, .rank = "3"}); }

    /// Steps of that length, with a review after each. Returns the alarms.
    std::vector<Trigger> run(int steps, Time length, const std::vector<std::string>& kernels = {"a", "b", "b"})
    {
        std::vector<Trigger> alarms;
        for (; steps > 0; --steps) {
            for (Time start = m_now += length; const std::string& name : kernels)
                m_watch.add(kernelIn(m_watch.dictionary(), name, start += microsecond));
            if (const std::optional<Trigger> alarm = m_watch.review(m_now + millisecond))
                alarms.push_back(*alarm);
        }
        return alarms;
    }

    LoopWatch m_watch{3, 5 * second};
    Time m_now = 1000 * second;
};

TEST_F(WatchingLoops, AStepIsSlowAtTheFactorUnlessOneLikeItIsRecent)
{
    EXPECT_THAT(run(40, 100 * millisecond), IsEmpty());
    EXPECT_THAT(run(1, 290 * millisecond), IsEmpty());
    EXPECT_THAT(run(1, 500 * millisecond), ElementsAre(FieldsAre(Trigger::Cause::SlowStep, 500 * millisecond,
                                                                 100 * millisecond, Gt(1004 * second), 5, "3")));
    run(10, 100 * millisecond);
    EXPECT_THAT(run(1, 550 * millisecond), IsEmpty());
}

TEST_F(WatchingLoops, JitterAndThePauseAfterSettingUpAreNoAlarm)
{
    run(300, 2 * millisecond, {"fill"});
    EXPECT_THAT(run(1, 20 * second, {"fill"}), IsEmpty());
    EXPECT_THAT(run(1000, 2 * millisecond), IsEmpty());
    EXPECT_THAT(run(1, 90 * millisecond), IsEmpty());
    EXPECT_THAT(run(1, 200 * millisecond), ElementsAre(Field(&Trigger::usual, 2 * millisecond)));
}

TEST_F(WatchingLoops, AHangIsToldOnceAndSoIsTheEndOfTheLastProcess)
{
    run(40, 100 * millisecond);
    EXPECT_THAT(run(12, second, {}), ElementsAre(Field(&Trigger::cause, Trigger::Cause::Hang)));
    EXPECT_THAT(run(100, 100 * millisecond), IsEmpty());
    m_watch.catalog().processes[0].complete = true;
    EXPECT_THAT(run(12, second, {}), ElementsAre(Field(&Trigger::cause, Trigger::Cause::ProcessEnd)));
}

TEST_F(WatchingLoops, APauseLikeOneThatEndedIsNoHangButALongerOneIs)
{
    const auto alarmsOfPause = [&](int seconds) {
        EXPECT_THAT(run(100, 100 * millisecond), IsEmpty());
        return run(seconds, second, {}).size();
    };
    EXPECT_THAT((std::array{alarmsOfPause(8), alarmsOfPause(9), alarmsOfPause(8), alarmsOfPause(20)}),
                ElementsAre(1, 0, 0, 1));
    run(100, 100 * millisecond);
    EXPECT_THAT(run(1, second), ElementsAre(Field(&Trigger::cause, Trigger::Cause::SlowStep)));
}

TEST_F(WatchingLoops, AnEndAfterAHangHasNothingMoreToSave)
{
    run(40, 100 * millisecond);
    EXPECT_THAT(run(6, second, {}), SizeIs(1));
    m_watch.catalog().processes[0].complete = true;
    EXPECT_THAT(run(12, second, {}), IsEmpty());
}

TEST_F(WatchingLoops, WorkThatWasLostIsNoSlowStep)
{
    run(40, 100 * millisecond);
    m_watch.addLoss({.kind = LossKind::Dropped, .count = 60, .noticedUnixNs = m_now + (2 * second)});
    EXPECT_THAT(run(1, 2 * second), IsEmpty());
    EXPECT_THAT(run(12, second, {}), ElementsAre(Field(&Trigger::cause, Trigger::Cause::Hang)));
}

TEST_F(WatchingLoops, AHangOfTheNextLoopIsToldToo)
{
    for (const std::string name : {"warm-up", "training"}) {
        run(400, 10 * millisecond, {name, name + "2"});
        EXPECT_THAT(run(name == "training" ? 20 : 12, second, {}),
                    ElementsAre(Field(&Trigger::cause, Trigger::Cause::Hang)))
            << name;
    }
}

TEST(LiveView, HasTheGapsAndStepsOfItsNewestEvents)
{
    const TempFolder folder;
    JournalWriter journal(folder / "a.wlj");
    journal.add(Process{.pid = 5});
    LiveTrace live(folder.path());
    TracePointer trace;
    for (Time index = 0; index < 120; ++index) {
        journal.add(kernelIn(journal, "k" + std::to_string(index % 2), second + (index * millisecond)));
        journal.flush();
        trace = index % 40 == 39 ? live.refresh() : trace;
    }
    const auto gapsAndSteps = [&](std::uint64_t events) {
        const TracePointer passed = withLatestGapsAndSteps(*trace, events);
        const auto idle = std::ranges::find(passed->tracks(), TrackKind::Idle,
                                            [](const TraceTrack& each) { return each.track.kind; });
        return std::pair(idle == passed->tracks().end() ? 0 : idle->count, loopsOf(*passed).at(0).steps);
    };
    EXPECT_THAT(gapsAndSteps(1000), Pair(119, 60));
    EXPECT_THAT(gapsAndSteps(50), Pair(39, 20));
}

} // namespace
} // namespace warpline::test
