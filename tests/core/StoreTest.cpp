// The store against brute force, on seeded random traces.

#include "core/present/Summary.h"
#include "core/query/Queries.h"
#include "core/store/Columns.h"
#include "core/store/EventCursor.h"
#include "tests/core/RandomTraces.h"
#include "tests/support/Generated.h"

#include <gmock/gmock.h>

#include <set>

namespace warpline::test {
namespace {

std::vector<Event> eventsIn(const Trace& trace, const TraceLane& lane)
{
    std::vector<Event> events;
    for (const Block& block : lane.blocks)
        std::ranges::copy(trace.readEvents(lane, block), std::back_inserter(events));
    return events;
}

template <typename Predicate>
std::vector<Event> only(std::vector<Event> events, Predicate wanted)
{
    std::erase_if(events, std::not_fn(wanted));
    return events;
}

template <typename Element>
const Element& anyOf(const std::vector<Element>& elements)
{
    return elements[static_cast<std::size_t>(randomBetween(0, std::ssize(elements) - 1))];
}

/// Straight from the definition in Overview.h.
std::vector<Span> spansByDefinition(const std::vector<Event>& events, int level)
{
    std::vector<Span> spans;
    Time longest = 0;
    for (const Event& event : events) {
        const auto isShort = [&](Time duration) { return duration < Time{1} << level; };
        if (spans.empty() || !isShort(event.duration()) || !isShort(longest) ||
            spans.back().start >> level != event.start >> level) {
            spans.push_back({.start = event.start});
            longest = -1;
        }
        Span& span = spans.back();
        span.end = event.end;
        span.busy += event.duration();
        ++span.count;
        span.peak = std::max(span.peak, event.amount);
        span.sum += event.amount;
        if (event.duration() > longest) {
            longest = event.duration();
            span.track = event.track;
            span.signature = event.signature;
        }
    }
    return spans;
}

TEST(Columns, ComeBackAsTheyWent)
{
    checkProperty([] {
        const auto values = *rc::gen::scale(6, rc::gen::arbitrary<std::vector<std::uint64_t>>());
        Columns table(2, values.size());
        for (std::size_t row = 0; row < values.size(); ++row)
            table.at(0, row) = table.at(1, row) = values[row];
        table.takeDifferences(1);
        // A reader of a later release asks for a column that is not there, and one of an earlier release for fewer.
        Columns wider = Columns::unpack(table.pack(), 3);
        const Columns narrower = Columns::unpack(table.pack(), 1);
        wider.undoDifferences(1);
        RC_ASSERT(wider.rows() == values.size());
        for (std::size_t row = 0; row < values.size(); ++row)
            RC_ASSERT(wider.at(1, row) == values[row] && wider.at(2, row) == 0 && narrower.at(0, row) == values[row]);
    });
}

TEST(Store, GivesBackEveryEventInOrderWhateverOrderTheyCameIn)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        RC_ASSERT(eventsOf(*made.trace) == made.events);
        RC_ASSERT(made.trace->eventCount() == made.events.size());
    });
}

TEST(Store, PutsEachEventInTheShallowestFreeLane)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        for (TrackId track = 0; track < made.trace->catalog().tracks.size(); ++track) {
            std::vector<std::vector<Event>> expected;
            for (const Event& event : only(made.events, [&](const Event& each) { return each.track == track; })) {
                const auto free =
                    std::ranges::find_if(expected, [&](const auto& lane) { return lane.back().end <= event.start; });
                (free == expected.end() ? expected.emplace_back() : *free).push_back(event);
            }
            RC_ASSERT(made.trace->tracks()[track].depths == expected.size());
            for (const TraceLane& lane : made.trace->tracks()[track].lanes)
                RC_ASSERT(eventsIn(*made.trace, lane) == expected[lane.depth]);
        }
    });
}

TEST(Store, ViewsHoldExactlyTheWorkThatTheyGroup)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        const Trace& trace = *made.trace;
        std::map<std::pair<TrackKind, StringId>, std::vector<Event>> expected;
        for (const Event& event : made.events) {
            const Signature& signature = trace.signature(event.signature);
            if (signature.kind == EventKind::Copy)
                expected[{TrackKind::Copies, 0}].push_back(event);
            if (signature.kind == EventKind::Kernel) {
                expected[{TrackKind::Compute, 0}].push_back(event);
                expected[{TrackKind::KernelName, signature.name}].push_back(event);
            }
        }
        decltype(expected) found;
        for (auto id = static_cast<TrackId>(trace.catalog().tracks.size()); id < trace.tracks().size(); ++id) {
            const Track& view = trace.tracks()[id].track;
            if (view.isDerived())
                continue;
            for (EventCursor cursor(trace, std::array{id}); const Event* event = cursor.next();)
                found[{view.kind, view.name}].push_back(*event);
        }
        RC_ASSERT(found == expected);
    });
}

TEST(Store, ACursorOverARangeGivesWhatTouchesIt)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        const Event& pivot = anyOf(made.events);
        const TimeRange range{pivot.end, pivot.end + randomBetween(0, 1 << 20)};
        std::vector<Event> found;
        for (EventCursor cursor(*made.trace, std::array{pivot.track}, range); const Event* event = cursor.next();)
            found.push_back(*event);
        RC_ASSERT(found == only(made.events, [&](const Event& each) {
                      return each.track == pivot.track && each.range().touches(range);
                  }));
    });
}

TEST(Store, IdsAreDistinctAndLeadBackToTheirEvents)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        std::set<EventId> ids;
        for (TrackId track = 0; track < made.trace->catalog().tracks.size(); ++track) {
            for (EventCursor cursor(*made.trace, std::array{track}); const Event* event = cursor.next();) {
                ids.insert(cursor.id());
                RC_ASSERT(eventWithId(*made.trace, cursor.id()) == *event);
                RC_ASSERT(eventWithId(*made.trace, idOf(*made.trace, *event)) == *event);
            }
        }
        RC_ASSERT(ids.size() == made.events.size());
        RC_ASSERT(!eventWithId(*made.trace, 0) && !eventWithId(*made.trace, ids.size() + 1));
    });
}

TEST(Store, SpansMatchTheirDefinitionWhetherStoredOrComputed)
{
    bool sawStoredTiles = false;
    checkProperty([&] {
        const RandomTrace made = RandomTrace::generate();
        for (const TraceLane& lane : anyOf(made.trace->tracks()).lanes) {
            sawStoredTiles = sawStoredTiles || !lane.tiles.empty();
            const std::vector<Event> events = eventsIn(*made.trace, lane);
            for (int level = 0; level <= coarsestLevel; level += levelStep) {
                const Time start = anyOf(events).end - randomBetween(0, Time{3000} << level);
                const TimeRange view{start, start + randomBetween(0, Time{6000} << level)};
                std::vector<Span> expected = spansByDefinition(events, level);
                std::erase_if(expected, [&](const Span& span) { return !span.range().touches(view); });
                RC_ASSERT(spansIn(*made.trace, lane, view, level) == expected);
            }
        }
    });
    EXPECT_TRUE(sawStoredTiles);
}

TEST(Store, TheNearestEventIsAsNearAsAny)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        const Event& pivot = anyOf(made.events);
        const TraceLane& lane = anyOf(made.trace->tracks()[pivot.track].lanes);
        const Time time = pivot.start + randomBetween(-20'000, 20'000);
        const Time reach = randomBetween(0, 20'000);
        const auto distance = [&](const Event& event) {
            return std::max({event.start - time, time - event.end, Time{0}});
        };
        const Time least = distance(std::ranges::min(eventsIn(*made.trace, lane), {}, distance));
        const std::optional<Event> found = nearestEvent(*made.trace, pivot.track, lane.depth, time, reach);
        RC_ASSERT(found.has_value() == (least <= reach));
        if (found) // RC_ASSERT evaluates both sides of an ||.
            RC_ASSERT(distance(*found) == least);
    });
}

TEST(Store, LaunchesLinkBothWays)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        const Event& pivot = anyOf(made.events);
        const auto sharing = [&](bool (*isWanted)(EventKind)) {
            return only(made.events, [&](const Event& each) {
                return pivot.correlation != 0 && each.correlation == pivot.correlation &&
                       isWanted(made.trace->signature(each.signature).kind);
            });
        };
        const Launch launch = launchOf(*made.trace, pivot);
        const std::vector<Event> calls = sharing(isCall);
        RC_ASSERT(launch.work == sharing(isWork));
        RC_ASSERT(launch.call == (calls.empty() ? std::nullopt : std::optional(calls.front())));
    });
}

TEST(Store, TotalsAndBusyTimeAreThoseOfTheEvents)
{
    checkProperty([] {
        const RandomTrace made = RandomTrace::generate();
        Summary expected;
        std::multimap<Time, int> edges;
        for (const Event& event : made.events) {
            const EventKind kind = made.trace->signature(event.signature).kind;
            expected.kernels += kind == EventKind::Kernel ? 1 : 0;
            expected.kernelTime += kind == EventKind::Kernel ? event.duration() : 0;
            expected.copyBytes += event.amount;
            if (isWork(kind))
                edges.insert({{event.start, 1}, {event.end, -1}});
        }
        Time busy = 0;
        Time previous = 0;
        for (int running = 0; const auto& [time, change] : edges) {
            busy += running > 0 ? time - previous : 0;
            previous = time;
            running += change;
        }
        const Summary summary = summarize(*made.trace);
        RC_ASSERT(summary.kernels == expected.kernels && summary.kernelTime == expected.kernelTime);
        RC_ASSERT(summary.copyBytes == expected.copyBytes);
        RC_ASSERT(summary.gpus.size() == (edges.empty() ? 0U : 1U));
        if (!edges.empty())
            RC_ASSERT(summary.gpus[0].busy == busy && summary.gpus[0].idle() == previous - edges.begin()->first - busy);
    });
}

std::vector<Event> barsOf(const Trace& trace, TrackKind kind)
{
    std::vector<Event> bars;
    for (TrackId id = 0; id < trace.tracks().size(); ++id) {
        for (EventCursor cursor(trace, std::array{id}); const Event* bar = cursor.next();) {
            if (trace.tracks()[id].track.kind == kind)
                bars.push_back(*bar);
        }
    }
    return bars;
}

auto isBar(Time start, Time end, std::uint64_t amount)
{
    return testing::AllOf(testing::Property(&Event::range, TimeRange{start, end}),
                          testing::Field(&Event::amount, amount));
}

TEST(Store, BuildingOnManyCoresGivesWhatOneDoes)
{
    const auto barsWith = [](std::size_t cores) {
        Sketch sketch({.eventsPerBlock = 512, .eventsPerSegment = 20'000, .cores = cores});
        GeneratedRun().addEvents(sketch.builder().dictionary(), 300'000,
                                 [&](const Event& event) { sketch.builder().add(event); });
        const TracePointer trace = sketch.finish();
        std::map<Track, std::vector<Event>> bars;
        for (const TraceTrack& track : trace->tracks()) {
            for (const TraceLane& lane : track.lanes) {
                for (const Block& block : lane.blocks)
                    std::ranges::copy(trace->readEvents(lane, block), std::back_inserter(bars[track.track]));
            }
        }
        const DeviceBusy& busy = *trace->busyOf(trace->gpus().front());
        return std::tuple(bars, trace->totals(EventKind::Kernel), trace->totals(EventKind::Copy), busy.busy,
                          busy.overlap);
    };
    const auto many = barsWith(16);
    EXPECT_THAT(std::get<0>(many), testing::Contains(testing::Pair(testing::Field(&Track::kind, TrackKind::Idle),
                                                                   testing::SizeIs(testing::Gt(8192)))));
    EXPECT_TRUE(many == barsWith(1));
    EXPECT_TRUE(many == barsWith(7));
}

TEST(Store, MemoryInUseFollowsTheDevicesAllocations)
{
    Sketch sketch;
    const auto change = [&](EventKind kind, Time time, std::uint64_t bytes, MemoryKind memory = MemoryKind::Device) {
        sketch.add({.kind = TrackKind::Memory}, {.kind = kind, .destination = memory}, "", {time, time},
                   {.amount = bytes});
    };
    change(EventKind::Release, 5, 999);
    change(EventKind::Allocation, 10, 100);
    change(EventKind::Allocation, 15, 7, MemoryKind::Pinned);
    change(EventKind::Allocation, 20, 50);
    change(EventKind::Release, 30, 100);
    sketch.kernel("k", {0, 80});
    EXPECT_THAT(barsOf(*sketch.finish(), TrackKind::MemoryInUse),
                testing::ElementsAre(isBar(10, 20, 100), isBar(20, 30, 150), isBar(30, 80, 50)));
}

TEST(Store, AGraphsLaunchReachesFromItsFirstNodeToItsLast)
{
    Sketch sketch;
    const auto node = [&](std::uint32_t stream, TimeRange range, std::uint64_t correlation) {
        sketch.add(Sketch::stream(stream), {.kind = EventKind::Kernel, .graph = 2}, "k", range,
                   {.correlation = correlation});
    };
    node(7, {0, 50}, 1);
    node(8, {10, 20}, 1);
    node(9, {30, 40}, 2);
    node(7, {60, 70}, 1);
    sketch.kernel("no node", {80, 90}, 3);
    EXPECT_THAT(barsOf(*sketch.finish(), TrackKind::Graphs), testing::ElementsAre(isBar(0, 70, 3), isBar(30, 40, 1)));
}

TEST(Store, CopyingAndComputingAreMeasuredWithTheirOverlap)
{
    Sketch sketch;
    sketch.kernel("k", {0, 50}, 0, Sketch::stream(8));
    sketch.kernel("k", {40, 70}, 0, Sketch::stream(9));
    sketch.copy(CopyDirection::HostToDevice, 1, {60, 100});
    EXPECT_THAT(sketch.finish()->devicesBusy(),
                testing::ElementsAre(testing::FieldsAre(0, TimeRange{0, 100}, 100, 70, 40, 10)));
}

TEST(Store, RangesNestToAnyDepth)
{
    Sketch sketch;
    for (const Time base : {0, 1000}) {
        for (Time depth = 0; depth < 40; ++depth)
            sketch.range("r", {base + depth, base + 100 - depth});
    }
    const TracePointer trace = sketch.finish();
    ASSERT_EQ(trace->tracks()[0].depths, 40U);
    EXPECT_EQ(eventsIn(*trace, trace->tracks()[0].lanes[39]).at(1).start, 1039);
}

TEST(Store, EveryDenseTileIsStoredEvenWhereABurstFollowsALull)
{
    Sketch sketch({.eventsPerBlock = 32, .tileThreshold = 64});
    std::map<TileKey, std::uint64_t> counts;
    for (Time index = 0, now = 0; index < 3000; ++index) {
        now += index % 1000 < 300 ? 50 * millisecond : 900;
        sketch.call("c", {now, now + 100});
        for (int level = 8; level <= coarsestLevel; level += levelStep)
            ++counts[TileKey::at(level, now)];
    }
    const TracePointer trace = sketch.finish();
    for (const auto& [key, count] : counts)
        ASSERT_EQ(std::ranges::count(trace->tracks()[0].lanes[0].tiles, key, &StoredTile::key), count > 64 ? 1 : 0);
}

TEST(Store, CorrelationsOfAnotherProcessAreNotLinked)
{
    Sketch sketch;
    sketch.catalog().processes.push_back({.host = "node", .pid = 101});
    sketch.call("cudaLaunchKernel", {0, 10}, 5);
    const Event foreign = sketch.kernel("theirs", {20, 30}, 5, Sketch::stream(7, 1));
    EXPECT_EQ(launchOf(*sketch.finish(), foreign).call, std::nullopt);
}

TEST(Store, ProcessesThatShareACardAreUnitedAndOtherCardsKeptApart)
{
    Sketch sketch;
    sketch.catalog().processes.resize(3, sketch.catalog().processes.front());
    sketch.catalog().devices.push_back({.process = 1, .uuid = "GPU-1"});
    sketch.catalog().devices.push_back({.process = 2, .uuid = "GPU-2"});
    for (const std::uint32_t process : {0U, 1U, 2U})
        sketch.kernel("k", {Time{60} * process, (Time{60} * process) + 100}, 0, Sketch::stream(7, process));
    const Summary summary = summarize(*sketch.finish());
    ASSERT_EQ(summary.gpus.size(), 2U);
    EXPECT_EQ(std::pair(summary.gpus[0].gpu.id, summary.gpus[0].busy), std::pair(0U, Time{160}));
    EXPECT_EQ(std::pair(summary.gpus[1].gpu.id, summary.gpus[1].busy), std::pair(1U, Time{100}));
}

TEST(Store, OnlyWorkMakesADeviceBusy)
{
    Sketch sketch;
    sketch.kernel("k", {0, 10});
    sketch.kernel("k", {80, 90});
    sketch.add(Sketch::stream(7), {.kind = EventKind::Range}, "annotation", {0, 200});
    const GpuUse use = summarize(*sketch.finish()).gpus.at(0);
    EXPECT_EQ(std::pair(use.busy, use.idle()), std::pair(Time{20}, Time{70}));
}

TEST(Store, AnEventWithImpossibleTimesIsCountedAsLostAndNowhereElse)
{
    Sketch sketch;
    sketch.kernel("backwards", {50, 40});
    sketch.kernel("fine", {60, 70});
    const Summary summary = summarize(*sketch.finish());
    EXPECT_EQ(summary.kernels, 1U);
    EXPECT_EQ(summary.lost, 1U);
}

TEST(Store, TheOriginMovesBackToAnEventThatPrecedesIt)
{
    Sketch sketch;
    sketch.kernel("early", {-500, 100});
    const TracePointer trace = sketch.finish();
    EXPECT_EQ(trace->catalog().run.originUnixNs, Sketch::origin - 500);
    EXPECT_EQ(trace->range(), (TimeRange{0, 600}));
}

} // namespace
} // namespace warpline::test
