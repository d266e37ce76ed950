#include "core/store/TraceBuilder.h"

#include "core/store/Compaction.h"
#include "core/store/TraceWriter.h"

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

} // namespace

TraceBuilder::TraceBuilder(const std::string& scratchFolder, const Granularity& granularity)
    : m_granularity(granularity),
      m_scratch(File::createScratch(scratchFolder)),
      m_writer(std::make_unique<TraceWriter>(m_scratch))
{
}

TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::add(const Event& event)
{
    if (event.start < 0 || !event.range().isValid()) {
        addLoss({.process = m_dictionary.tracks().at(event.track).process, .kind = LossKind::Untimed, .count = 1});
        return;
    }
    if (event.track >= m_pending.size())
        m_pending.resize(m_dictionary.tracks().size());
    m_pending.at(event.track).push_back(event);
    m_earliest = std::min(m_earliest, event.start);
    ++m_eventCount;
    if (++m_pendingCount >= m_granularity.eventsPerSegment)
        writeSegment();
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
    Segment segment;
    std::vector<LaneTiles> noTiles;
    for (TrackId track = 0; track < m_pending.size(); ++track) {
        std::vector<Event> events = std::exchange(m_pending[track], {});
        if (events.empty())
            continue;
        const auto inOrder = [](const Event& a, const Event& b) { return comesBefore(a, b); };
        if (!std::ranges::is_sorted(events, inOrder))
            std::ranges::stable_sort(events, inOrder); // Merging is the faster sort on input that is nearly in order.
        TrackWriter writer(m_scratch, m_dictionary.tracks()[track], m_granularity, TrackWriter::Tiles::Skip);
        for (const Event& event : events)
            writer.add(event);
        writer.finish(segment.lanes, noTiles);
    }
    m_writer->addSegment(segment);
    m_pendingCount = 0;
}

std::shared_ptr<const Trace> TraceBuilder::snapshot()
{
    if (m_pendingCount > 0)
        writeSegment();
    Catalog catalog = m_catalog;
    catalog.tracks = m_dictionary.tracks();
    forgetUnusedStreams(catalog);
    m_writer->setCatalog(catalog);
    m_writer->extendStrings(m_dictionary.strings().size(),
                            [&](StringId id) -> std::string_view { return m_dictionary.strings()[id]; });
    m_writer->extendSignatures(m_dictionary.signatures().size(),
                               [&](SignatureId id) { return m_dictionary.signatures()[id]; });
    m_writer->commit();
    return std::make_shared<const Trace>(m_scratch.duplicate());
}

void TraceBuilder::finish(File& out, const Progress& progress)
{
    Time origin = m_catalog.run.originUnixNs;
    if (m_eventCount > 0 && (origin <= 0 || m_earliest < origin))
        origin = m_earliest;
    m_catalog.run.originUnixNs = m_clock ? *m_clock + origin : 0;
    const std::shared_ptr<const Trace> segments = snapshot();
    m_dictionary.clear(); // The scratch trace has it all now.
    compact(*segments, out, origin, m_granularity, progress);
}

} // namespace warpline
