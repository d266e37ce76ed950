#include "core/store/LiveTrace.h"

#include "core/store/Compaction.h"

namespace warpline {
namespace {

constexpr std::ptrdiff_t piecesMerged = 8;
/// Merging pieces larger than this would take a core for a long time, and gain a frame little.
constexpr std::uint64_t largestMergedPiece = 4'000'000;
/// A refresh that is behind leaves the rest to the next, so that the timeline keeps moving.
constexpr std::uint64_t mostEventsInARefresh = 2'000'000;

} // namespace

LiveTrace::LiveTrace(const std::string& partsFolder, const Granularity& granularity)
    : m_granularity(granularity), m_builder(scratchFolder(), granularity), m_journals(partsFolder, m_builder)
{
}

std::shared_ptr<const Trace> LiveTrace::refresh()
{
    // What a busy target writes while we read is left for the next time.
    constexpr std::uint64_t littleMore = 1U << 20;
    while (m_journals.read() > littleMore && m_builder.eventCount() - m_eventsTaken < mostEventsInARefresh) {
    }
    if (m_builder.eventCount() == m_eventsTaken)
        return nullptr;
    m_eventsTaken = m_builder.eventCount();

    TraceParts parts = m_builder.takeEvents();
    const Trace fresh(parts);
    if (!m_origin)
        m_origin = parts.catalog.run.originUnixNs > 0 ? parts.catalog.run.originUnixNs : fresh.range().start;
    parts.catalog.run.originUnixNs = *m_origin;
    std::shared_ptr<const StoredSegment> piece = compactPiece(fresh, *m_origin, m_granularity);

    const std::scoped_lock lock(m_mutex);
    m_pieces.push_back({std::move(piece)});
    parts.segments.clear();
    mergeIfDue(parts);
    for (const Piece& each : m_pieces)
        parts.segments.push_back(each.segment);
    return std::make_shared<const Trace>(std::move(parts));
}

/// The newest full tier goes first: it is the cheapest, and has the most pieces to come.
void LiveTrace::mergeIfDue(const TraceParts& names)
{
    if (!m_merger.isIdle())
        return;
    for (auto end = m_pieces.end(); end != m_pieces.begin();) {
        const int tier = std::prev(end)->tier;
        const auto first = std::find_if(std::reverse_iterator(end), m_pieces.rend(), [&](const Piece& each) {
                               return each.tier != tier || each.segment->eventCount > largestMergedPiece;
                           }).base();
        if (end - first < piecesMerged) {
            end = std::min(first, end - 1);
            continue;
        }
        TraceParts parts = names;
        std::transform(first, first + piecesMerged, std::back_inserter(parts.segments), std::mem_fn(&Piece::segment));
        m_merger.post([this, parts = std::move(parts), index = first - m_pieces.begin(), tier] {
            Piece merged{compactPiece(Trace(parts), 0, m_granularity,
                                      [this](double) {
                                          if (m_isEnding)
                                              throw Error("the live view has ended");
                                      }),
                         tier + 1};
            const std::scoped_lock lock(m_mutex);
            *m_pieces.erase(m_pieces.begin() + index, m_pieces.begin() + index + piecesMerged - 1) = std::move(merged);
        });
        return;
    }
}

} // namespace warpline
