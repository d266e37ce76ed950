#include "tests/support/Traces.h"

#include "core/base/Error.h"
#include "core/derive/Passes.h"
#include "core/model/Names.h"
#include "core/store/EventCursor.h"

#include <numeric>
#include <ostream>

namespace warpline {

std::ostream& operator<<(std::ostream& out, const Event& event)
{
    return out << '[' << event.start << ".." << event.end << " track " << event.track << " signature "
               << event.signature << " correlation " << event.correlation << " amount " << event.amount << " detail "
               << event.detail << ']';
}

std::ostream& operator<<(std::ostream& out, const Span& span)
{
    return out << '[' << span.start << ".." << span.end << " busy " << span.busy << " count " << span.count
               << " signature " << span.signature << ']';
}

} // namespace warpline

namespace warpline::test {

std::vector<Event> eventsOf(const Trace& trace)
{
    std::vector<TrackId> tracks(trace.catalog().tracks.size());
    std::iota(tracks.begin(), tracks.end(), 0);
    std::vector<Event> events;
    for (EventCursor cursor(trace, tracks); const Event* event = cursor.next();)
        events.push_back(*event);
    return events;
}

std::vector<Event> eventsOf(const Trace& trace, EventKind kind)
{
    std::vector<Event> events = eventsOf(trace);
    std::erase_if(events, [&](const Event& event) { return trace.signature(event.signature).kind != kind; });
    return events;
}

std::vector<Event> eventsNamed(const Trace& trace, std::string_view name)
{
    std::vector<Event> events = eventsOf(trace);
    std::erase_if(events, [&](const Event& event) { return trace.nameOf(event) != name; });
    return events;
}

Event onlyEvent(const Trace& trace, std::string_view name)
{
    const std::vector<Event> events = eventsNamed(trace, name);
    if (events.size() != 1)
        throw Error(std::to_string(events.size()) + " events are called " + std::string(name));
    return events.front();
}

Counts countByName(const Trace& trace, EventKind kind)
{
    Counts counts;
    for (const Event& event : eventsOf(trace, kind))
        ++counts[trace.nameOf(event)];
    return counts;
}

std::vector<Process> cudaProcessesOf(const Trace& trace)
{
    std::vector<Process> processes = trace.catalog().processes;
    std::erase_if(processes, [](const Process& process) { return process.isHostOnly; });
    return processes;
}

DeviceLimits hopperLimits()
{
    return {9, 0, 132, 32, 64, 32, 65536, 233472, 1024, 65536, 49152, 232448, 1024};
}

Sketch::Sketch(const Granularity& granularity) : m_builder(scratchFolder(), granularity)
{
    catalog().run = {.command = {"./app", "two words"},
                     .folder = "/home/user",
                     .originUnixNs = origin,
                     .endUnixNs = origin + second,
                     .ending = Ending::Exited};
    catalog().processes = {{.host = "node", .pid = pid, .name = "app", .complete = true}};
    catalog().devices = {{.uuid = "GPU-1", .name = "Sketched GPU", .limits = hopperLimits()}};
    catalog().streams = {{.context = 1, .id = defaultStream, .kind = StreamKind::LegacyDefault}};
}

Event Sketch::add(const Track& track, Signature signature, std::string_view name, TimeRange range, Event rest)
{
    Dictionary& dictionary = m_builder.dictionary();
    signature.name = dictionary.intern(name);
    rest.track = dictionary.intern(track);
    rest.signature = dictionary.intern(signature);
    rest.start = origin + range.start;
    rest.end = origin + range.end;
    m_builder.add(rest);
    rest.start = range.start;
    rest.end = range.end;
    return rest;
}

Event Sketch::call(std::string_view name, TimeRange range, std::uint64_t correlation, std::uint32_t result)
{
    const StringId resultName =
        m_builder.dictionary().intern(result == 0 ? "cudaSuccess" : "cudaErrorMemoryAllocation");
    return add({.kind = TrackKind::RuntimeApi, .thread = pid},
               {.kind = EventKind::RuntimeCall, .result = result, .resultName = resultName}, name, range,
               {.correlation = correlation});
}

Event Sketch::kernel(std::string_view name, TimeRange range, std::uint64_t correlation, const Track& track)
{
    const LaunchConfig launch{
        .grid = {264, 2, 1}, .block = {256, 1, 1}, .registersPerThread = 64, .staticShared = 4096};
    return add(track, {.kind = EventKind::Kernel, .launch = launch}, name, range, {.correlation = correlation});
}

Event Sketch::copy(CopyDirection direction, std::uint64_t bytes, TimeRange range, std::uint64_t correlation)
{
    const bool isUpload = direction == CopyDirection::HostToDevice;
    return add(stream(defaultStream),
               {.kind = EventKind::Copy,
                .subtype = static_cast<std::uint32_t>(direction),
                .source = isUpload ? MemoryKind::Pinned : MemoryKind::Device,
                .destination = isUpload ? MemoryKind::Device : MemoryKind::Pinned},
               copyName(direction), range, {.correlation = correlation, .amount = bytes});
}

Event Sketch::range(std::string_view name, TimeRange range)
{
    return add({.kind = TrackKind::Nvtx, .thread = pid}, {.kind = EventKind::Range}, name, range);
}

void Sketch::samples(Sampled quantity, Time start, Time interval, const std::vector<std::uint64_t>& amounts)
{
    const auto subtype = static_cast<std::uint32_t>(quantity);
    for (const std::uint64_t amount : amounts) {
        add({.kind = TrackKind::Samples, .subtype = subtype}, {.kind = EventKind::Sample, .subtype = subtype},
            nameOf(quantity), {start, start + interval}, {.amount = amount});
        start += interval;
    }
}

TracePointer Sketch::finish()
{
    File file = File::createScratch(scratchFolder());
    m_builder.finish(file, allPasses());
    return std::make_shared<const Trace>(std::move(file));
}

void Sketch::save(const std::string& path)
{
    File file = File::create(path);
    m_builder.finish(file, allPasses());
}

void sketchSmallRun(Sketch& sketch)
{
    const auto micros = [](Time start, Time end) { return TimeRange{start * microsecond, end * microsecond}; };
    sketch.range("step", micros(0, 1000));
    sketch.range("upload", micros(5, 130));
    sketch.call("cudaMemcpyAsync", micros(10, 40), 1);
    sketch.copy(CopyDirection::HostToDevice, 2'000'000, micros(20, 120), 1);
    sketch.call("cudaLaunchKernel", micros(140, 190), 2);
    sketch.kernel("void solver::relax<float>(float*, int)", micros(200, 800), 2);
    sketch.call("cudaLaunchKernel", micros(300, 340), 3);
    sketch.kernel("reduce(float*)", micros(700, 900), 3, Sketch::stream(13));
    sketch.call("cudaMalloc", micros(920, 960), 4, 2);
}

} // namespace warpline::test
