#include "core/store/TrackMerge.h"

#include "core/base/Prefetch.h"
#include "core/base/Worker.h"
#include "core/store/EventCursor.h"
#include "core/store/GraphLaunches.h"

#include <bit>
#include <unordered_map>

namespace warpline {
namespace {

constexpr std::size_t eventsAtOnce = 64;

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

/// The part of a GPU's lanes that one thread writes.
struct Share {
    /// The first has the streams, and the second the views of each kind of work.
    static constexpr std::size_t fixed = 2;

    std::size_t index = 0;
    std::size_t count = 1; ///< 1, or more than `fixed`. The others divide the views of single kernels, which cost most.

    bool has(const Track& track) const
    {
        if (count == 1)
            return true;
        if (track.kind == TrackKind::KernelName)
            return index == fixed + (track.name % (count - fixed));
        return index == (track.isView() ? 1 : 0);
    }
};

/// Is given all events in order, and writes its share.
class alignas(2 * cacheLineBytes) TrackMerger {
public:
    TrackMerger(const MergeSetting& setting, std::uint64_t events, Share share, MergedTracks& merged, std::mutex& mutex)
        : m_setting(setting),
          m_share(share),
          m_merged(merged),
          m_mergedMutex(mutex),
          m_recentRouteBits(std::clamp(static_cast<int>(std::bit_width(events / 16)), 1, mostRecentRouteBits)),
          m_recentRoutes(std::size_t{1} << m_recentRouteBits)
    {
    }

    /// With many kernels, routes and writers are seldom in the processor's cache. Asking for some of them before any
    /// is used lets those misses overlap.
    void add(std::span<const Event> events)
    {
        std::array<Route*, eventsAtOnce> routes{};
        while (!events.empty()) {
            const std::span some = events.first(std::min(events.size(), routes.size()));
            events = events.subspan(some.size());
            for (const Event& event : events.first(std::min(events.size(), routes.size())))
                __builtin_prefetch(&event);
            for (const Event& event : some)
                __builtin_prefetch(&recentRouteOf(event));
            for (std::size_t index = 0; index < some.size(); ++index) {
                routes[index] = &routeOf(some[index]);
                __builtin_prefetch(routes[index]);
                __builtin_prefetch(&routes[index]->total.amount);
            }
            for (std::size_t index = 0; index < some.size(); ++index)
                __builtin_prefetch(routes[index]->writers.back());
            for (std::size_t index = 0; index < some.size(); ++index)
                write(some[index], *routes[index]);
        }
    }

    /// It must not run beside another share's.
    void finish()
    {
        for (auto& [view, graphs] : m_graphs)
            graphs.finish();
        for (const Route& route : m_ownRoutes) {
            if (route.total.count > 0)
                m_merged.totals.emplace_back(route.kind, route.total);
        }
        if (m_share.index == 0)
            m_merged.busy = m_meter.result();
    }

private:
    /// Where the events of one track and signature go, looked up once for each event.
    struct Route {
        EventKind kind = EventKind::Unknown;
        bool isMetered = false;
        bool isTotalled = false;
        std::array<TrackWriter*, 3> writers{}; ///< The track's and its views'; null if this share has none.
        GraphLaunches* graphs = nullptr;
        Total total;
    };
    struct RecentRoute {
        std::uint64_t key = 0;
        Route* route = nullptr;
    };
    static constexpr int mostRecentRouteBits = 15;

    void write(const Event& event, Route& route)
    {
        const TimeRange range = m_setting.range;
        if (route.isMetered)
            m_meter.add({std::max(event.start, range.start), std::min(event.end, range.end), event.track}, route.kind);
        if (event.start < range.start)
            return;
        if (route.isTotalled)
            route.total.add(event);
        for (TrackWriter* writer : route.writers) {
            if (writer)
                writer->add(event);
        }
        if (route.graphs)
            route.graphs->add(event);
    }

    RecentRoute& recentRouteOf(const Event& event)
    {
        constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
        return m_recentRoutes[(placeKey(event) * goldenRatio) >> (64 - m_recentRouteBits)];
    }

    Route& routeOf(const Event& event)
    {
        const std::uint64_t key = placeKey(event);
        RecentRoute& recent = recentRouteOf(event);
        if (recent.key != key || !recent.route) {
            const auto [entry, isNew] = m_routes.try_emplace(key);
            if (isNew)
                entry->second = newRoute(event);
            recent = {key, entry->second};
        }
        return *recent.route;
    }

    Route* newRoute(const Event& event)
    {
        const Track& track = m_setting.source.trackOf(event);
        const Signature& signature = m_setting.source.signature(event.signature);
        std::vector<Track> tracks = viewsOf(track, signature);
        tracks.insert(tracks.begin(), track);
        Route route{.kind = signature.kind,
                    .isMetered = m_share.index == 0 && isWork(signature.kind),
                    .isTotalled = m_share.has(tracks.back()),
                    .total = {.track = event.track, .signature = event.signature}};
        for (std::size_t index = 0; index < tracks.size(); ++index)
            route.writers.at(index) = m_share.has(tracks[index]) ? &writerOf(tracks[index]) : nullptr;

        if (const std::optional<Track> view = graphViewOf(track, signature); view && m_share.has(*view))
            route.graphs = &m_graphs.try_emplace(*view, [this, view](const Event& bar) { writerOf(*view).add(bar); })
                                .first->second;
        const bool isUsed = route.isMetered || route.graphs || route.writers != m_nowhere.writers;
        return isUsed ? &m_ownRoutes.emplace_back(route) : &m_nowhere;
    }

    TrackWriter& writerOf(const Track& track)
    {
        const std::scoped_lock lock(m_mergedMutex);
        return m_merged.writers.try_emplace(track, m_setting.out, track, m_setting.granularity, &m_setting.workers)
            .first->second;
    }

    MergeSetting m_setting;
    Share m_share;
    MergedTracks& m_merged;
    std::mutex& m_mergedMutex;
    BusyMeter m_meter;
    std::map<Track, GraphLaunches> m_graphs;
    std::unordered_map<std::uint64_t, Route*> m_routes;
    std::deque<Route> m_ownRoutes;
    Route m_nowhere; ///< For all events that other shares write.
    int m_recentRouteBits;
    std::vector<RecentRoute> m_recentRoutes;
};

/// Several for a GPU whose part of all `events` is worth several cores.
std::size_t sharesFor(const MergeSetting& setting, std::span<const TrackId> tracks, std::uint64_t events)
{
    constexpr std::size_t most = 6;
    if (tracks.empty() || setting.source.tracks()[tracks.front()].track.kind != TrackKind::Stream)
        return 1;
    const std::size_t cores = setting.granularity.cores * events / std::max(setting.source.storedCount(), 1UL);
    return cores > Share::fixed ? std::min(cores, most) : 1;
}

} // namespace

void mergeTracks(const MergeSetting& setting, std::span<const TrackId> tracks, MergedTracks& merged,
                 const Progress& progress)
{
    constexpr std::uint64_t eventsPerProgressReport = 1U << 16;
    constexpr std::size_t batchesInFlight = 32;
    std::uint64_t all = 0;
    for (const TrackId track : tracks)
        all += setting.source.tracks()[track].count;
    const std::size_t shares = sharesFor(setting, tracks, all);
    std::mutex mutex;
    std::deque<TrackMerger> mergers;
    while (mergers.size() < shares)
        mergers.emplace_back(setting, all, Share{mergers.size(), shares}, merged, mutex);
    std::deque<Worker> threads;
    while (shares > 1 && threads.size() < shares)
        threads.emplace_back(batchesInFlight);

    const std::size_t perBatch = threads.empty() ? eventsAtOnce : 4096;
    std::vector<Event> batch;
    const auto handOver = [&] {
        if (threads.empty()) {
            mergers.front().add(batch);
        } else {
            const auto shared = std::make_shared<const std::vector<Event>>(std::move(batch));
            for (std::size_t index = 0; index < shares; ++index)
                threads[index].post([shared, &merger = mergers[index]] { merger.add(*shared); });
        }
        batch.clear();
        batch.reserve(perBatch);
    };
    EventCursor cursor(setting.source, tracks, setting.range);
    for (std::uint64_t done = 1; const Event* next = cursor.next(); ++done) {
        Event& event = batch.emplace_back(*next);
        event.start -= setting.shift;
        event.end -= setting.shift;
        prefetchRoom(batch);
        if (batch.size() == perBatch)
            handOver();
        if (done % eventsPerProgressReport == 0 && progress)
            progress(static_cast<double>(done) / static_cast<double>(all));
    }
    handOver();
    std::ranges::for_each(threads, &Worker::wait);
    std::ranges::for_each(mergers, &TrackMerger::finish);
    for (auto& [track, writer] : merged.writers)
        writer.close();
}

} // namespace warpline
