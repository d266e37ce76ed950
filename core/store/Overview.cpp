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
    return {{event.start, event.end, event.duration(), 1, event.track, event.signature}, event.duration()};
}

void SpanMerger::add(const Piece& piece, std::vector<Piece>& out)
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

TileMaker::TileMaker(std::uint64_t threshold, Store store) : m_threshold(threshold), m_store(std::move(store))
{
    for (int level = finestStoredLevel; level <= coarsestLevel; level += levelStep)
        m_levels.push_back({.merger = SpanMerger(level), .key = {.level = level}});
}

void TileMaker::add(std::span<const Event> events)
{
    std::vector<SpanMerger::Piece> pieces;
    pieces.reserve(events.size());
    for (const Event& event : events)
        pieces.push_back(SpanMerger::pieceOf(event));
    cascade(std::move(pieces), false);
}

void TileMaker::finish()
{
    cascade({}, true);
    for (const Level& level : m_levels)
        storeIfDense(level);
}

void TileMaker::cascade(std::vector<SpanMerger::Piece> pieces, bool isLast)
{
    std::vector<SpanMerger::Piece> merged;
    merged.reserve(pieces.size() + 1);
    for (Level& level : m_levels) {
        merged.clear();
        for (const SpanMerger::Piece& piece : pieces)
            level.merger.add(piece, merged);
        if (isLast)
            level.merger.finish(merged);
        for (const SpanMerger::Piece& piece : merged)
            place(level, piece.span);
        pieces.swap(merged);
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
    if (level.events > m_threshold)
        m_store(level.key, level.spans);
}

} // namespace warpline
