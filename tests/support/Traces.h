#pragma once

#include "core/store/Trace.h"
#include "core/store/TraceBuilder.h"

#include <iosfwd>
#include <map>

namespace warpline {

std::ostream& operator<<(std::ostream& out, const Event& event);
std::ostream& operator<<(std::ostream& out, const Span& span);

} // namespace warpline

namespace warpline::test {

using TracePointer = std::shared_ptr<const Trace>;
using Counts = std::map<std::string, std::uint64_t>;

/// Every event, in order.
std::vector<Event> eventsOf(const Trace& trace);
std::vector<Event> eventsOf(const Trace& trace, EventKind kind);
std::vector<Event> eventsNamed(const Trace& trace, std::string_view name);
/// Throws unless there is exactly one of that name.
Event onlyEvent(const Trace& trace, std::string_view name);
Counts countByName(const Trace& trace, EventKind kind);

/// Without those that were only sampled, such as a shell.
std::vector<Process> cudaProcessesOf(const Trace& trace);

/// An H100's limits.
DeviceLimits hopperLimits();

/// Makes up a trace of one process on one device, with times that count from its origin.
class Sketch {
public:
    static constexpr Time origin = 1'700'000'000 * second;
    static constexpr std::uint32_t pid = 100;
    static constexpr std::uint32_t defaultStream = 7;

    explicit Sketch(const Granularity& granularity = {});

    TraceBuilder& builder() { return m_builder; }
    Catalog& catalog() { return m_builder.catalog(); }

    static Track stream(std::uint32_t id, std::uint32_t process = 0)
    {
        return {.kind = TrackKind::Stream, .process = process, .context = 1, .stream = id};
    }

    /// Returns the event as the finished trace will hold it.
    Event add(const Track& track, Signature signature, std::string_view name, TimeRange range, Event rest = {});
    Event call(std::string_view name, TimeRange range, std::uint64_t correlation = 0, std::uint32_t result = 0);
    Event kernel(std::string_view name, TimeRange range, std::uint64_t correlation = 0,
                 const Track& track = stream(defaultStream));
    Event copy(CopyDirection direction, std::uint64_t bytes, TimeRange range, std::uint64_t correlation = 0);
    Event range(std::string_view name, TimeRange range);

    /// One after another.
    void samples(Sampled quantity, Time start, Time interval, const std::vector<std::uint64_t>& amounts);

    TracePointer finish();
    void save(const std::string& path);

private:
    TraceBuilder m_builder;
};

/// A small story for tests of reports and of the window: two launches, a copy, a failed call and two ranges.
void sketchSmallRun(Sketch& sketch);

} // namespace warpline::test
