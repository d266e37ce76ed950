#include "core/store/Compaction.h"

#include "core/base/Worker.h"
#include "core/store/Columns.h"
#include "core/store/EventCursor.h"
#include "core/store/GraphLaunches.h"
#include "core/store/TraceParts.h"
#include "core/store/TraceWriter.h"

#include <atomic>
#include <map>
#include <unordered_map>

namespace warpline {
namespace {

constexpr std::uint64_t eventsPerProgressReport = 1U << 16;
constexpr std::size_t eventsPerBatch = 64;
/// The lanes of many kernels fill at about the same time. 256 blocks are 48 MB.
constexpr std::size_t blocksInFlight = 256;
constexpr std::size_t blocksInBatch = 8;

/// The length of the union of intervals that come in order of start.
struct Coverage {
    Time end = -timeLimit;
    Time length = 0;

    void add(const Event& event)
    {
        length += std::max(event.end, end) - std::max(event.start, end);
        end = std::max(event.end, end);
    }
};

class BusyMeter {
public:
    void add(const Event& work, EventKind kind)
    {
        if (!m_first)
            m_first = work;
        m_all.add(work);
        if (kind == EventKind::Memset)
            return;
        (kind == EventKind::Copy ? m_copies : m_compute).add(work);
        m_either.add(work);
    }

    std::optional<DeviceBusy> result() const
    {
        if (!m_first)
            return std::nullopt;
        return DeviceBusy{m_first->track,  {m_first->start, m_all.end},
                          m_all.length,    m_compute.length,
                          m_copies.length, m_compute.length - (m_either.length - m_copies.length)};
    }

private:
    std::optional<Event> m_first;
    Coverage m_all;
    Coverage m_compute;
    Coverage m_copies;
    Coverage m_either;
};

class Compactor {
public:
    Compactor(const Trace& source, File& out, Time shift, const Granularity& granularity, const Progress& progress)
        : m_source(source), m_file(out), m_shift(shift), m_granularity(granularity), m_progress(progress)
    {
    }

    Compactor(const Compactor&) = delete;
    Compactor& operator=(const Compactor&) = delete;
    ~Compactor() { m_isEnding = true; }

    /// On a thread of their own, beside run().
    void startPasses(const Derivation& derive)
    {
        m_deriver.post([this, &derive] {
            const auto begin = [this](PassId id, std::uint32_t version) -> PassWriter& {
                return m_passes.emplace_back(id, version, m_file, m_granularity, m_worker);
            };
            derive(m_source, m_shift, begin, [this](double) {
                if (m_isEnding)
                    throw Error("the trace is no longer wanted");
            });
        });
    }

    /// After run().
    std::deque<PassWriter>& passes() { return m_passes; }

    /// Of the events that start in `range`.
    std::pair<Segment, SegmentIndex> run(TimeRange range = TimeRange::all())
    {
        m_range = range;
        const Catalog& catalog = m_source.catalog();
        for (const Gpu& gpu : m_source.gpus())
            mergeWorkOf(gpu);
        // Tracks that share a view must be merged together.
        std::map<std::uint32_t, std::vector<TrackId>> waitsByProcess;
        for (TrackId id = 0; id < catalog.tracks.size(); ++id) {
            const Track& track = catalog.tracks[id];
            if (track.kind == TrackKind::Synchronization)
                waitsByProcess[track.process].push_back(id);
            else if (track.kind != TrackKind::Stream)
                merge(std::array{id});
        }
        for (const auto& [process, tracks] : waitsByProcess)
            merge(tracks);

        m_deriver.wait(); // Only one thread may write to the file, and until now that is the worker.
        collectLanes();
        writeTotals();
        return {std::move(m_segment), std::move(m_index)};
    }

private:
    /// Where the events of one track and signature go, looked up once for each event.
    struct Route {
        EventKind kind = EventKind::Unknown;
        std::array<TrackWriter*, 3> writers{}; ///< The track's and its views'; the rest are null.
        GraphLaunches* graphs = nullptr;
        Total total;
    };
    struct RecentRoute {
        std::uint64_t key = 0;
        Route* route = nullptr;
    };
    static constexpr int recentRouteBits = 15;

    void mergeWorkOf(const Gpu& gpu)
    {
        std::optional<DeviceBusy> busy = merge(gpu.streams).result();
        // A GPU that works before and after a part of the run is idle at its ends.
        if (const DeviceBusy* whole = m_range == TimeRange::all() ? nullptr : m_source.busyOf(gpu);
            whole && whole->range.touches(m_range)) {
            busy = busy.value_or(DeviceBusy{whole->stream});
            busy->range = whole->range.within(m_range);
        }
        if (busy)
            m_index.devices.push_back(*busy);
    }

    /// Writes `tracks` and their views.
    BusyMeter merge(std::span<const TrackId> tracks)
    {
        BusyMeter meter;
        EventCursor cursor(m_source, tracks, m_range);
        std::vector<std::pair<Event, Route*>> batch;
        do {
            // With many kernels, routes and writers are seldom in the processor's cache. Asking for a batch of them
            // before any is used lets those misses overlap.
            batch.clear();
            for (const Event* next = nullptr; batch.size() < eventsPerBatch && (next = cursor.next());) {
                __builtin_prefetch(&recentRouteOf(*next));
                batch.emplace_back(*next, nullptr);
            }
            for (auto& [event, route] : batch) {
                event.start -= m_shift;
                event.end -= m_shift;
                route = &routeOf(event);
                __builtin_prefetch(route);
                __builtin_prefetch(&route->total.amount);
            }
            for (const auto& [event, route] : batch)
                __builtin_prefetch(route->writers.back());
            for (const auto& [event, route] : batch)
                write(event, *route, meter);
        } while (batch.size() == eventsPerBatch);
        finishOpenTracks();
        return meter;
    }

    void write(const Event& event, Route& route, BusyMeter& meter)
    {
        if (isWork(route.kind))
            meter.add({std::max(event.start, m_range.start), std::min(event.end, m_range.end), event.track},
                      route.kind);
        if (event.start < m_range.start)
            return;
        route.total.add(event);
        for (TrackWriter* writer : route.writers) {
            if (writer)
                writer->add(event);
        }
        if (route.graphs)
            route.graphs->add(event);
        if (++m_done % eventsPerProgressReport == 0 && m_progress)
            m_progress(static_cast<double>(m_done) / static_cast<double>(m_source.storedCount()));
    }

    RecentRoute& recentRouteOf(const Event& event)
    {
        constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
        return m_recentRoutes[(placeKey(event) * goldenRatio) >> (64 - recentRouteBits)];
    }

    Route& routeOf(const Event& event)
    {
        // A track is merged only once, and Trace checks that events are their lane's, so what the table keeps of
        // earlier ones is never asked for.
        const std::uint64_t key = placeKey(event);
        RecentRoute& recent = recentRouteOf(event);
        if (recent.key != key || !recent.route) {
            const auto [entry, isNew] = m_routes.try_emplace(key);
            if (isNew)
                entry->second = newRoute(event);
            recent = {key, &entry->second};
        }
        return *recent.route;
    }

    Route newRoute(const Event& event)
    {
        const Track& track = m_source.trackOf(event);
        const Signature& signature = m_source.signature(event.signature);
        Route route{.kind = signature.kind,
                    .writers = {&writerOf(track)},
                    .total = {.track = event.track, .signature = event.signature}};
        for (std::size_t index = 1; const Track& view : viewsOf(track, signature))
            route.writers.at(index++) = &writerOf(view);

        if (const std::optional<Track> view = graphViewOf(track, signature))
            route.graphs = &m_graphs.try_emplace(*view, [this, view](const Event& bar) { writerOf(*view).add(bar); })
                                .first->second;
        return route;
    }

    TrackWriter& writerOf(const Track& track)
    {
        return m_open.try_emplace(track, m_file, track, m_granularity, &m_worker).first->second;
    }

    void finishOpenTracks()
    {
        for (auto& [view, graphs] : m_graphs)
            graphs.finish();
        while (!m_open.empty())
            m_closed.emplace_back(m_open.extract(m_open.begin())).mapped().close();
        for (const auto& [key, route] : m_routes) {
            if (route.total.count > 0)
                m_totals[route.kind].push_back(route.total);
        }
        m_graphs.clear();
        m_routes = {};
    }

    void collectLanes()
    {
        m_worker.wait();
        std::vector<LaneTiles> viewTiles;
        for (const auto& closed : m_closed) {
            if (closed.key().isView())
                closed.mapped().collect(m_index.views, viewTiles);
            else
                closed.mapped().collect(m_segment.lanes, m_index.tiles);
        }
        std::ranges::move(viewTiles, std::back_inserter(m_index.tiles));
    }

    void writeTotals()
    {
        for (auto& [kind, totals] : m_totals) {
            std::ranges::sort(totals, {}, [](const Total& total) { return std::pair(total.track, total.signature); });
            for (std::span<const Total> rest = totals; !rest.empty();) {
                const std::span<const Total> batch = rest.first(std::min(rest.size(), Columns::maxRows));
                m_index.totals.push_back({kind, appendChunk(m_file, ChunkType::Totals, packTotals(batch))});
                rest = rest.subspan(batch.size());
            }
        }
    }

    const Trace& m_source;
    File& m_file;
    Time m_shift;
    Granularity m_granularity;
    const Progress& m_progress;
    TimeRange m_range = TimeRange::all();
    std::uint64_t m_done = 0;

    std::map<Track, TrackWriter> m_open;
    std::vector<std::map<Track, TrackWriter>::node_type> m_closed; ///< The worker may still be at them.
    std::map<Track, GraphLaunches> m_graphs;
    std::unordered_map<std::uint64_t, Route> m_routes;
    std::vector<RecentRoute> m_recentRoutes = std::vector<RecentRoute>(std::size_t{1} << recentRouteBits);
    Segment m_segment;
    SegmentIndex m_index;
    std::map<EventKind, std::vector<Total>> m_totals;
    std::deque<PassWriter> m_passes;
    std::atomic<bool> m_isEnding = false;
    Worker m_worker{blocksInFlight, blocksInBatch};
    Worker m_deriver{1};
};

} // namespace

void compact(const Trace& source, File& out, Time shift, const Granularity& granularity, const Derivation& passes,
             const Progress& progress)
{
    // Names go first: whatever survives of a file that is cut short can then still be understood.
    TraceWriter writer(out);
    writer.setCatalog(source.catalog());
    writer.addStrings(source.textCount(), [&](StringId id) { return source.text(id); });
    writer.addSignatures(source.signatureCount(), [&](SignatureId id) {
        const Signature& signature = source.signature(id);
        source.text(std::max({signature.name, signature.symbol, signature.resultName,
                              signature.stack.text})); // Throws if it is not there.
        return signature;
    });
    for (const Track& track : source.catalog().tracks)
        source.text(track.name);
    source.readAllTables();
    writer.addTables(source.parts());
    writer.addMeasurements(source.measuredCount(), [&](std::uint32_t index) { return source.measured(index); });
    Compactor compactor(source, out, shift, granularity, progress);
    compactor.startPasses(passes);
    const auto [segment, index] = compactor.run();
    std::vector<std::pair<const PassWriter*, PassResult>> results;
    for (PassWriter& pass : compactor.passes())
        results.emplace_back(&pass, pass.finish());
    writer.setCatalog(source.catalog()); // Nothing can be salvaged without it, so there are two.
    writer.addSegment(segment);
    writer.indexLastSegment(index);
    for (const auto& [pass, result] : results)
        writer.addPass(pass->id, pass->version, result);
    writer.commit();
}

std::shared_ptr<const StoredSegment> compactPiece(const Trace& source, Time shift, const Granularity& granularity,
                                                  const Progress& progress, TimeRange range)
{
    const auto file = std::make_shared<File>(File::createScratch(scratchFolder()));
    auto [segment, index] = Compactor(source, *file, shift, granularity, progress).run(range);
    return std::make_shared<const StoredSegment>(file, std::move(segment), std::move(index));
}

std::vector<std::shared_ptr<const StoredPass>> runPasses(const Trace& source, const Derivation& passes,
                                                         const Progress& progress)
{
    const auto file = std::make_shared<File>(File::createScratch(scratchFolder()));
    std::deque<PassWriter> writers;
    Worker worker(blocksInFlight);
    const auto begin = [&](PassId id, std::uint32_t version) -> PassWriter& {
        return writers.emplace_back(id, version, *file, Granularity(), worker);
    };
    passes(source, 0, begin, progress);
    std::vector<std::shared_ptr<const StoredPass>> results;
    results.reserve(writers.size());
    for (PassWriter& writer : writers)
        results.push_back(std::make_shared<const StoredPass>(writer.id, writer.version, file, writer.finish()));
    return results;
}

} // namespace warpline
