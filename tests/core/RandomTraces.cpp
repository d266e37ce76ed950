#include "tests/core/RandomTraces.h"

#include <random>

namespace warpline::test {

RandomTrace RandomTrace::generate()
{
    const auto size = [](Time low, Time high) { return static_cast<std::size_t>(randomBetween(low, high)); };
    Sketch sketch({.eventsPerBlock = size(1, 40), .eventsPerSegment = size(20, 400), .tileThreshold = size(0, 30)});
    const auto count = *rc::gen::inRange<std::size_t>(1, 700);
    std::mt19937_64 random(*rc::gen::arbitrary<std::uint32_t>());
    const auto upToPowerOfTwo = [&](std::uint64_t bits) {
        const std::uint64_t limit = std::uint64_t{1} << (random() % bits);
        return static_cast<Time>(random() % limit);
    };

    std::vector<TimeRange> ranges;
    for (Time now = 0; ranges.size() < count;) {
        now += upToPowerOfTwo(random() % 20 == 0 ? 34 : 14);
        ranges.push_back({now, now + upToPowerOfTwo(random() % 30 == 0 ? 28 : 13)});
    }
    if (*rc::gen::arbitrary<bool>())
        std::ranges::shuffle(ranges, random);

    RandomTrace made;
    for (const TimeRange range : ranges) {
        const std::uint64_t correlation = random() % (count + 1);
        const std::string name = "name " + std::to_string(random() % 4);
        const auto stream = static_cast<std::uint32_t>(7 + (random() % 2));
        switch (random() % 5) {
        case 0: made.events.push_back(sketch.call(name, range, correlation)); break;
        case 1:
            made.events.push_back(sketch.copy(CopyDirection::HostToDevice, random() >> 12, range, correlation));
            break;
        case 2:
            made.events.push_back(sketch.add({.kind = TrackKind::Nvtx, .thread = 1}, {.kind = EventKind::Range}, name,
                                             range, {.detail = random()}));
            break;
        default: made.events.push_back(sketch.kernel(name, range, correlation, Sketch::stream(stream)));
        }
    }
    std::ranges::sort(made.events, comesBefore);
    made.trace = sketch.finish();
    return made;
}

void checkProperty(const std::function<void()>& property)
{
    ::setenv("RC_PARAMS", "seed=1", 0);
    EXPECT_TRUE(rc::check([&] { property(); }));
}

Time randomBetween(Time low, Time high)
{
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

} // namespace warpline::test
