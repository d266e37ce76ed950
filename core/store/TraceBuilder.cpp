#include "core/store/TraceBuilder.h"

#include "core/base/Parallel.h"
#include "core/store/Compaction.h"
#include "core/store/TraceParts.h"

#include <set>

namespace warpline {
namespace {

/// CUDA creates streams of its own, and a program may create many that it never uses.
void forgetUnusedStreams(Catalog& catalog)
{
    std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> used;
    for (const Track& track : catalog.tracks)
        used.emplace(track.process, track.context, track.stream);
    std::erase_if(catalog.streams,
                  [&](const Stream& stream) { return !used.contains({stream.process, stream.context, stream.id}); });
}

/// For each track, the places of its events, in their order.
std::vector<std::vector<std::uint32_t>> sortByTrack(const std::vector<Event>& events, std::size_t tracks)
{
    const auto inOrder = [&](std::uint32_t a, std::uint32_t b) { return comesBefore(events[a], events[b]); };
    std::vector<std::vector<std::uint32_t>> places(tracks);
    std::vector<bool> isShuffled(tracks);
    for (std::uint32_t place = 0; place < events.size(); ++place) {
        prefetchAfter(events, place);
        const TrackId track = events[place].track;
        std::vector<std::uint32_t>& own = places.at(track);
        if (!own.empty() && inOrder(place, own.back()))
            isShuffled[track] = true;
        own.push_back(place);
    }
    for (std::size_t track = 0; track < tracks; ++track) {
        if (isShuffled[track])
            std::ranges::stable_sort(places[track], inOrder); // The faster sort on input that is nearly in order.
    }
    return places;
}

Segment writeLanes(File& file, const std::vector<Event>& events, std::span<const Track> tracks,
                   const Granularity& granularity)
{
    Segment segment;
    std::vector<LaneTiles> noTiles;
    const std::vector<std::vector<std::uint32_t>> places = sortByTrack(events, tracks.size());
    for (std::size_t track = 0; track < tracks.size(); ++track) {
        const std::vector<std::uint32_t>& own = places[track];
        if (own.empty())
            continue;
        TrackWriter writer(file, tracks[track], granularity, nullptr);
        for (std::size_t index = 0; index < own.size(); ++index) {
            constexpr std::size_t ahead = 16;
            const Event& later = events[own[std::min(index + ahead, own.size() - 1)]];
            __builtin_prefetch(&later.start);
            __builtin_prefetch(&later.detail);
            writer.add(events[own[index]]);
        }
        writer.close();
        writer.collect(segment.lanes, noTiles);
    }
    return segment;
}

} // namespace

TraceBuilder::TraceBuilder(std::string scratchFolder, const Granularity& granularity)
    : m_granularity(granularity),
      m_scratchFolder(std::move(scratchFolder)),
      m_written(std::make_unique<TraceParts>()),
      m_writers(std::clamp<std::size_t>((granularity.cores > 0 ? granularity.cores : usableCores()) / 2, 1, 6))
{
}

TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::addUntimed(TrackId track)
{
    addLoss({.process = m_dictionary.tracks().at(track).process, .kind = LossKind::Untimed, .count = 1});
}

void TraceBuilder::addLoss(const Loss& loss)
{
    const auto last = std::find_if(m_catalog.losses.rbegin(), m_catalog.losses.rend(), [&](const Loss& each) {
        return each.process == loss.process && each.kind == loss.kind;
    });
    if (last != m_catalog.losses.rend() && last->noticedUnixNs / second == loss.noticedUnixNs / second)
        last->count += loss.count;
    else
        m_catalog.losses.push_back(loss);
}

void TraceBuilder::writeSegment()
{
    if (!m_scratch)
        m_scratch = std::make_shared<File>(File::createScratch(m_scratchFolder));
    // A source that is slow keeps to the first writer, and so to the memory of one.
    const auto idle = std::ranges::find_if(m_writers, [](const SegmentWriter& each) { return each.thread.isIdle(); });
    SegmentWriter& writer = idle != m_writers.end() ? *idle : m_writers[m_segments.size() % m_writers.size()];
    writer.thread.wait();
    writer.events.clear();
    writer.events.swap(m_pending); // Memory that has been used is cheaper than new pages.
    writer.thread.post([this, &segment = m_segments.emplace_back(), &writer, file = m_scratch,
                        tracks = m_dictionary.tracks()] {
        segment = std::make_shared<const StoredSegment>(file, writeLanes(*file, writer.events, tracks, m_granularity),
                                                        std::nullopt);
    });
}

TraceParts TraceBuilder::takeEvents()
{
    if (!m_pending.empty())
        writeSegment();
    for (SegmentWriter& writer : m_writers) {
        writer.thread.wait();
        writer.events = std::vector<Event>();
    }
    m_pending = std::vector<Event>();
    m_scratch.reset();
    m_dictionary.tabulateStacks();
    m_written->frames.catchUpWith(m_dictionary.frames());
    m_written->stacks.catchUpWith(m_dictionary.stacks());
    m_written->argumentLists.catchUpWith(m_dictionary.argumentLists());
    m_written->strings.catchUpWith(m_dictionary.strings());
    m_written->signatures.catchUpWith(m_dictionary.signatures());
    TraceParts parts = *m_written;
    parts.segments.assign(m_segments.begin(), m_segments.end());
    m_segments.clear();
    parts.catalog = m_catalog;
    parts.catalog.tracks = m_dictionary.tracks();
    forgetUnusedStreams(parts.catalog);
    return parts;
}

void TraceBuilder::finish(File& out, const Derivation& passes, const Progress& progress)
{
    Time origin = m_catalog.run.originUnixNs;
    if (m_eventCount > 0 && (origin <= 0 || m_earliest < origin))
        origin = m_earliest;
    m_catalog.run.originUnixNs = m_clock ? *m_clock + origin : 0;
    TraceParts parts = takeEvents();
    m_dictionary.clear(); // The parts have it all now.
    std::ranges::sort(m_measurements, {}, &Measurement::launch);
    parts.measurements.catchUpWith(std::exchange(m_measurements, {}));
    parts.caches = cachesForOnePass();
    compact(Trace(std::move(parts)), out, origin, m_granularity, passes, progress);
}

} // namespace warpline
