#include "core/store/Overview.h"

#include <cmath>
#include <utility>

namespace warpline {
namespace {

/// A tile of this level lasts 262 µs. No lane has thousands of events in less.
constexpr int finestStoredLevel = 8;

} // namespace

int levelFor(double resolution)
{
    const int level = resolution < 1 ? 0 : std::min(std::ilogb(resolution), coarsestLevel);
    return level - (level % levelStep);
}

SpanMerger::Piece SpanMerger::pieceOf(const Event& event)
{
    return {{event.start, event.end, event.duration(), 1, event.track, event.signature, event.amount, event.amount},
            event.duration()};
}

[[gnu::always_inline]] inline void SpanMerger::add(const Piece& piece, std::vector<Piece>& out)
{
    const bool alone = standsAlone(piece.span);
    if (alone || piece.span.start >> m_level != m_open.span.start >> m_level)
        finish(out);
    if (alone) {
        out.push_back(piece);
    } else if (m_open.span.count == 0) {
        m_open = piece;
    } else {
        m_open.span.end = piece.span.end;
        m_open.span.busy += piece.span.busy;
        m_open.span.count += piece.span.count;
        m_open.span.peak = std::max(m_open.span.peak, piece.span.peak);
        m_open.span.sum += piece.span.sum;
        if (piece.longest > m_open.longest) {
            m_open.longest = piece.longest;
            m_open.span.track = piece.span.track;
            m_open.span.signature = piece.span.signature;
        }
    }
}

void SpanMerger::finish(std::vector<Piece>& out)
{
    if (m_open.span.count > 0)
        out.push_back(m_open);
    m_open.span.count = 0;
}

std::vector<Span> computeTile(TileKey key, std::span<const std::span<const Event>> runs)
{
    const TimeRange range = key.range();
    SpanMerger merger(key.level);
    std::vector<SpanMerger::Piece> pieces;
    for (const std::span<const Event> run : runs) {
        auto event = std::ranges::partition_point(run, [&](const Event& each) { return each.end < range.start; });
        for (; event != run.end() && event->start <= range.end; ++event) {
            const SpanMerger::Piece piece = SpanMerger::pieceOf(*event);
            if (event->start >= range.start || merger.standsAlone(piece.span))
                merger.add(piece, pieces);
        }
    }
    merger.finish(pieces);

    std::vector<Span> spans(pieces.size());
    std::ranges::transform(pieces, spans.begin(), &SpanMerger::Piece::span);
    return spans;
}

TileMaker::TileMaker(std::uint64_t threshold, Store store) : m_threshold(threshold), m_store(std::move(store)) {}

void TileMaker::add(std::span<const Event> events, const std::function<std::vector<Event>()>& previous)
{
    // The finest level at which half a dense tile's events, as close as these, fit in one tile.
    const double spread = static_cast<double>(events.back().start - events.front().start) *
                          static_cast<double>(m_threshold) / static_cast<double>(2 * events.size());
    const int finest = std::clamp(levelFor(spread) + levelStep - TileKey::bucketBits, finestStoredLevel, coarsestLevel);
    if (finest < m_finestLevel) {
        const std::vector<Event> before = previous();
        const Time wholeFrom = m_chains.empty() ? -2 * timeLimit : before.front().start + 1;
        Chain& chain = m_chains.emplace_back();
        for (int level = finest; level < m_finestLevel; level += levelStep)
            chain.push_back({.merger = SpanMerger(level), .key = {.level = level}, .wholeFrom = wholeFrom});
        m_finestLevel = finest;
        cascade(chain, before, false);
    }
    for (Chain& chain : m_chains)
        cascade(chain, events, false);
}

void TileMaker::finish()
{
    for (Chain& chain : m_chains) {
        cascade(chain, {}, true);
        for (const Level& level : chain)
            storeIfDense(level);
    }
}

void TileMaker::cascade(Chain& chain, std::span<const Event> events, bool isLast)
{
    std::vector<SpanMerger::Piece> finer;
    std::vector<SpanMerger::Piece> merged;
    for (Level& level : chain) {
        for (const Event& event : std::exchange(events, {}))
            level.merger.add(SpanMerger::pieceOf(event), merged);
        for (const SpanMerger::Piece& piece : finer)
            level.merger.add(piece, merged);
        if (isLast)
            level.merger.finish(merged);
        for (const SpanMerger::Piece& piece : merged)
            place(level, piece.span);
        finer.swap(merged);
        merged.clear();
    }
}

void TileMaker::place(Level& level, const Span& span)
{
    const TileKey key = TileKey::at(level.key.level, span.start);
    if (key != level.key) {
        storeIfDense(level);
        const bool reachesIn = !level.spans.empty() && level.merger.standsAlone(level.spans.back()) &&
                               level.spans.back().end >= key.range().start;
        level.spans.erase(level.spans.begin(), level.spans.end() - (reachesIn ? 1 : 0));
        level.key = key;
        level.events = 0;
    }
    level.spans.push_back(span);
    level.events += span.count;
}

void TileMaker::storeIfDense(const Level& level)
{
    if (level.events > m_threshold && level.key.range().start >= level.wholeFrom)
        m_store(level.key, level.spans);
}

} // namespace warpline
