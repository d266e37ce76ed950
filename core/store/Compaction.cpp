#include "core/store/Compaction.h"

#include "core/store/Columns.h"
#include "core/store/EventCursor.h"
#include "core/store/TraceWriter.h"

#include <array>
#include <map>
#include <unordered_map>

namespace warpline {
namespace {

constexpr std::uint64_t eventsPerProgressReport = 1U << 16;

/// Adds the next piece of work, in order of start, to the union of the earlier ones.
void cover(std::optional<DeviceBusy>& covered, const Event& work)
{
    if (!covered)
        covered = DeviceBusy{.stream = work.track, .range = {work.start, work.start}};
    if (work.end > covered->range.end) {
        covered->busy += work.end - std::max(work.start, covered->range.end);
        covered->range.end = work.end;
    }
}

class Compactor {
public:
    Compactor(const Trace& source, File& out, Time shift, const Granularity& granularity, const Progress& progress)
        : m_source(source), m_writer(out), m_shift(shift), m_granularity(granularity), m_progress(progress)
    {
    }

    void run()
    {
        // Names go first: whatever survives of a file that is cut short can then still be understood.
        const Catalog& catalog = m_source.catalog();
        m_writer.setCatalog(catalog);
        m_writer.extendStrings(m_source.textCount(),
                               [&](StringId id) -> std::string_view { return m_source.text(id); });
        m_writer.extendSignatures(m_source.signatureCount(), [&](SignatureId id) { return m_source.signature(id); });

        for (const Gpu& gpu : uniteDevices(catalog)) {
            if (const std::optional<DeviceBusy> busy = merge(gpu.streams))
                m_index.devices.push_back(*busy);
        }
        for (TrackId track = 0; track < catalog.tracks.size(); ++track) {
            if (catalog.tracks[track].kind != TrackKind::Stream)
                merge(std::array{track});
        }

        std::ranges::move(m_viewTiles, std::back_inserter(m_index.tiles));
        writeTotals();
        m_writer.addSegment(m_segment);
        m_writer.indexLastSegment(m_index);
        m_writer.commit();
    }

private:
    /// Where the events of one track and signature go, looked up once for each event.
    struct Route {
        EventKind kind = EventKind::Unknown;
        Total total;
        std::vector<TrackWriter*> writers;
    };

    /// Writes `tracks` and their views, and returns the union of their work.
    std::optional<DeviceBusy> merge(std::span<const TrackId> tracks)
    {
        std::optional<DeviceBusy> covered;
        EventCursor cursor(m_source, tracks);
        while (const Event* next = cursor.next()) {
            Event event = *next;
            event.start -= m_shift;
            event.end -= m_shift;
            Route& route = routeOf(event);
            const Time duration = event.duration();
            route.total.add(
                {.count = 1, .time = duration, .shortest = duration, .longest = duration, .amount = event.amount});
            for (TrackWriter* writer : route.writers)
                writer->add(event);

            if (isWork(route.kind))
                cover(covered, event);
            if (++m_done % eventsPerProgressReport == 0 && m_progress)
                m_progress(static_cast<double>(m_done) / static_cast<double>(m_source.eventCount()));
        }
        finishOpenTracks();
        return covered;
    }

    Route& routeOf(const Event& event)
    {
        Route& route = m_routes[(std::uint64_t{event.track} << 32) | event.signature];
        if (route.writers.empty()) {
            route.kind = m_source.signature(event.signature).kind;
            route.total = {.track = event.track, .signature = event.signature};
            std::vector<Track> tracks = viewsOf(m_source.trackOf(event), m_source.signature(event.signature));
            tracks.push_back(m_source.trackOf(event));
            for (const Track& track : tracks) {
                const auto entry =
                    m_open.try_emplace(track, m_writer.file(), track, m_granularity, TrackWriter::Tiles::Store).first;
                route.writers.push_back(&entry->second);
            }
        }
        return route;
    }

    void finishOpenTracks()
    {
        for (auto& [track, writer] : m_open) {
            if (track.isView())
                writer.finish(m_index.views, m_viewTiles);
            else
                writer.finish(m_segment.lanes, m_index.tiles);
        }
        for (const auto& [key, route] : m_routes)
            m_totals[route.kind].push_back(route.total);
        m_open.clear();
        m_routes = {};
    }

    void writeTotals()
    {
        for (auto& [kind, totals] : m_totals) {
            std::ranges::sort(totals, {}, [](const Total& total) { return std::pair(total.track, total.signature); });
            for (std::span<const Total> rest = totals; !rest.empty();) {
                const std::span<const Total> page = rest.first(std::min(rest.size(), Columns::maxRows));
                m_index.totals.push_back({kind, appendFrame(m_writer.file(), FrameType::Totals, packTotals(page))});
                rest = rest.subspan(page.size());
            }
        }
    }

    const Trace& m_source;
    TraceWriter m_writer;
    Time m_shift;
    Granularity m_granularity;
    const Progress& m_progress;
    std::uint64_t m_done = 0;

    std::map<Track, TrackWriter> m_open;
    std::unordered_map<std::uint64_t, Route> m_routes;
    Segment m_segment;
    SegmentIndex m_index;
    std::vector<LaneTiles> m_viewTiles;
    std::map<EventKind, std::vector<Total>> m_totals;
};

} // namespace

void compact(const Trace& source, File& out, Time shift, const Granularity& granularity, const Progress& progress)
{
    Compactor(source, out, shift, granularity, progress).run();
}

} // namespace warpline
