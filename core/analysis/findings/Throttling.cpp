#include "core/analysis/findings/Evidence.h"
#include "core/model/Sensors.h"

namespace warpline {
namespace {

std::vector<Event> readingsOf(const Evidence& evidence, Sensor sensor)
{
    const Trace& trace = evidence.trace.whole();
    std::vector<TrackId> tracks = evidence.gpu.tracks;
    std::erase_if(tracks, [&](TrackId id) {
        const Track& track = trace.catalog().tracks[id];
        return track.kind != TrackKind::Sensors || static_cast<Sensor>(track.subtype) != sensor;
    });
    std::vector<Event> readings;
    for (EventCursor cursor(trace, tracks, evidence.trace.scope()); const Event* reading = cursor.next();)
        readings.push_back(*reading);
    return readings;
}

const Event* readingAt(const std::vector<Event>& readings, Time time)
{
    const auto after = std::ranges::upper_bound(readings, time, {}, &Event::start);
    return after != readings.begin() && time < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

} // namespace

void findThrottling(const Evidence& evidence, std::vector<Fault>& found)
{
    constexpr std::uint64_t fewestSteps = 3;
    const std::vector<Event> throttled =
        evidence.steps() > 0 ? readingsOf(evidence, Sensor::Throttling) : std::vector<Event>();
    if (throttled.empty())
        return;
    const std::vector<Event> clocks = readingsOf(evidence, Sensor::SmClock);
    // Their times are the steps' busy times, and their amounts the clock.
    Tally slow;
    Tally full;
    std::uint64_t reasons = 0;
    forEachStep(evidence.trace, *evidence.phases.loop, [&](const Event& bar) {
        const Time middle = bar.start + (bar.duration() / 2);
        const Event* clock = readingAt(clocks, middle);
        const Event* reason = readingAt(throttled, middle);
        if (clock && evidence.phases.at(middle) == Phase::Loop)
            (reason ? slow : full).add(1, stepOf(evidence.trace, bar).busy, clock->amount, reason ? *reason : *clock);
        reasons |= reason ? reason->amount : 0;
        return true;
    });
    if (slow.count < fewestSteps || full.count < fewestSteps || full.amount == 0)
        return;
    const auto clockOf = [](const Tally& steps) {
        return static_cast<double>(steps.amount) / static_cast<double>(steps.count);
    };
    // Steps can also differ in their work, so no more counts than the lower clock explains.
    const double each = std::min(slow.mean() - full.mean(), slow.mean() * (1 - (clockOf(slow) / clockOf(full))));
    if (each > 0)
        found.push_back({fault::Throttling{slow.count, reasons, clockOf(slow), slow.mean(), clockOf(full), full.mean()},
                         static_cast<Time>(each * static_cast<double>(slow.count)), slow.longest});
}

} // namespace warpline
