#pragma once

#include "core/base/Prefetch.h"
#include "core/base/Progress.h"
#include "core/base/Worker.h"
#include "core/journal/EventSink.h"
#include "core/model/Catalog.h"
#include "core/model/Dictionary.h"
#include "core/model/Measurement.h"
#include "core/store/PassWriter.h"
#include "core/store/TrackWriter.h"

#include <memory>

namespace warpline {

class StoredSegment;
class Trace;
struct TraceParts;

/// Turns events from any source, in any order, into a trace.
///
/// Whenever it holds a segment's worth of events another thread sorts them and writes them to a scratch file, so its
/// memory does not grow with their number. finish() merges those segments into the one indexed segment of the result.
class TraceBuilder final : public EventSink {
public:
    explicit TraceBuilder(std::string scratchFolder, const Granularity& granularity = {});
    TraceBuilder(const TraceBuilder&) = delete;
    TraceBuilder& operator=(const TraceBuilder&) = delete;
    ~TraceBuilder() override;

    /// Times count from the Unix epoch, unless setClock() says otherwise. An event with impossible times is counted as
    /// lost.
    [[gnu::always_inline]] void add(const Event& event) override
    {
        if (event.start < 0 || !event.range().isValid()) [[unlikely]] {
            addUntimed(event.track);
            return;
        }
        if (event.end < m_ignoredBefore)
            return;
        // Unlike push_back(), this lets an event that was just made stay in registers.
        m_pending.emplace_back() = event;
        prefetchRoom(m_pending);
        m_earliest = std::min(m_earliest, event.start);
        ++m_eventCount;
        if (m_pending.size() >= m_granularity.eventsPerSegment)
            writeSegment();
    }
    /// Losses of one kind in one process are summed for each second.
    void addLoss(const Loss& loss) override;
    /// For a source whose times do not count from the Unix epoch: what they count from, if that is known.
    void setClock(std::optional<Time> unixNsAtZero) { m_clock = unixNsAtZero; }
    /// Events that end before `time` are left out from now on.
    void ignoreBefore(Time time) { m_ignoredBefore = time; }
    std::uint64_t eventCount() const { return m_eventCount; }
    /// The start of the first event so far.
    Time earliest() const { return m_earliest; }

    /// For the source to fill in, in any order.
    std::vector<Measurement>& measurements() { return m_measurements; }

    /// Hands over the events that were added since the last call, with no index and with times as they were given.
    /// The catalog and the names are whole, and ids stay the same from call to call.
    TraceParts takeEvents();

    /// Writes the trace to the empty file `out`. Its origin is that of the run, or the first event if that is earlier
    /// or the run has none.
    void finish(File& out, const Derivation& passes, const Progress& progress = {});

private:
    struct SegmentWriter {
        std::vector<Event> events;
        Worker thread{1};
    };

    void addUntimed(TrackId track);
    void writeSegment();

    Granularity m_granularity;
    std::vector<Measurement> m_measurements;
    std::string m_scratchFolder;
    std::shared_ptr<File> m_scratch;
    std::unique_ptr<TraceParts> m_written;
    std::vector<Event> m_pending;
    std::uint64_t m_eventCount = 0;
    Time m_earliest = timeLimit;
    Time m_ignoredBefore = std::numeric_limits<Time>::min();
    std::optional<Time> m_clock = 0;
    std::deque<std::shared_ptr<const StoredSegment>> m_segments; ///< Each is null until its writer has written it.
    std::deque<SegmentWriter> m_writers;
};

} // namespace warpline
