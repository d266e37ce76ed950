#pragma once

// What a lane looks like from a distance, which is what makes a frame cost O(pixels) and not O(events).
//
// At level L time is cut into buckets of 2^L ns. An event that lasts a bucket or longer stands for itself; the shorter
// ones that start in one bucket merge into one span. A tile is the spans of 1024 buckets. It is a pure function of the
// lane's events, so the index stores only the tiles that hold many, and the others are computed when they are needed.

#include "core/model/Event.h"

#include <functional>
#include <span>
#include <vector>

namespace warpline {

struct Span {
    Time start = 0;
    Time end = 0;
    Time busy = 0;           ///< The sum of its events' durations.
    std::uint64_t count = 0; ///< With 1, the span is exactly an event.
    TrackId track = 0;       ///< Of its longest event, the earliest if several are.
    SignatureId signature = 0;
    std::uint64_t peak = 0; ///< The largest of its events' amounts.
    std::uint64_t sum = 0;  ///< Of those amounts. In a file without samples, it may be just the peak.

    constexpr TimeRange range() const { return {start, end}; }
    bool operator==(const Span&) const = default;
};

struct TileKey {
    static constexpr int bucketBits = 10;

    std::int32_t level = 0;
    std::int64_t index = 0;

    static constexpr TileKey at(int level, Time time) { return {level, time >> (level + bucketBits)}; }
    constexpr TimeRange range() const
    {
        const Time width = Time{1} << (level + bucketBits);
        return {index * width, (index * width) + width - 1};
    }
    auto operator<=>(const TileKey&) const = default;
};

/// Levels go up in steps of two, which halves the index against steps of one.
constexpr int levelStep = 2;
constexpr int coarsestLevel = 44;

/// The coarsest level whose buckets are no wider than `resolution` nanoseconds.
int levelFor(double resolution);

/// Turns the events or finer spans of one lane, given in order, into the spans of one level.
class SpanMerger {
public:
    struct Piece {
        Span span;
        Time longest = 0; ///< The duration of the span's longest event.
    };

    explicit SpanMerger(int level) : m_level(level) {}

    static Piece pieceOf(const Event& event);
    bool standsAlone(const Span& span) const { return span.count == 1 && span.busy >= Time{1} << m_level; }

    /// Appends to `out` whatever `piece` completes.
    void add(const Piece& piece, std::vector<Piece>& out);
    void finish(std::vector<Piece>& out);

private:
    int m_level;
    Piece m_open; ///< With a count of 0, there is none.
};

/// A tile from consecutive runs of a lane's events that cover it. It begins with the long event that reaches into it
/// from before, if there is one.
std::vector<Span> computeTile(TileKey key, std::span<const std::span<const Event>> runs);

/// Makes the tiles of one lane that are worth storing, in one pass and bounded memory.
///
/// Levels too fine to have a dense tile would cost the most, so a level is begun only when events come closely enough
/// for it. A dense tile holds a whole block, and so begins no earlier than the block before that one.
class TileMaker {
public:
    /// A tile with no more events than this is computed from them on demand, in about 0.1 ms.
    static constexpr std::uint64_t defaultThreshold = 8192;
    using Store = std::function<void(TileKey, std::span<const Span>)>;

    TileMaker(std::uint64_t threshold, Store store);

    /// The lane's next events, in order. `previous` gives those of the last call again.
    void add(std::span<const Event> events, const std::function<std::vector<Event>()>& previous);
    void finish();

private:
    struct Level {
        SpanMerger merger;
        TileKey key;
        Time wholeFrom = 0; ///< Tiles that begin earlier may lack events.
        std::vector<Span> spans;
        std::uint64_t events = 0;
    };

    /// Levels that were begun together. Each is made from the one before it.
    using Chain = std::vector<Level>;

    void cascade(Chain& chain, std::span<const Event> events, bool isLast);
    void place(Level& level, const Span& span);
    void storeIfDense(const Level& level);

    std::uint64_t m_threshold;
    Store m_store;
    std::vector<Chain> m_chains;
    int m_finestLevel = coarsestLevel + levelStep;
};

} // namespace warpline
