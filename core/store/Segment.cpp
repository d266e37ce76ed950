#include "core/store/Segment.h"

#include "core/base/Bytes.h"
#include "core/store/Columns.h"

#include <utility>

namespace warpline {
namespace {

// Events and spans share their first four columns. A start is stored as the pause since the previous end.
enum SharedColumn : std::uint8_t { Pause, Duration, OnTrack, OfSignature, SharedColumns };
enum EventColumn : std::uint8_t { Correlation = SharedColumns, Amount, Detail, EventColumns };
enum SpanColumn : std::uint8_t { Idle = SharedColumns, Merged, Peak, BeyondPeak, SpanColumns };
enum TotalColumn : std::uint8_t { TotalTrack, TotalSignature, Calls, Sum, Shortest, Longest, Bytes, TotalColumns };

constexpr std::uint64_t bits(Time time)
{
    return static_cast<std::uint64_t>(time);
}

/// `finish` sets the other columns of an interval's row.
template <typename Interval>
Columns packRows(std::span<const Interval> intervals, std::size_t columns, const auto& finish)
{
    Columns table(columns, intervals.size());
    Time previousEnd = 0;
    for (std::size_t row = 0; row < intervals.size(); ++row) {
        // A block has left the cache while it filled, and the processor fetches nothing ahead across pages.
        constexpr std::size_t ahead = 64;
        __builtin_prefetch(&intervals[std::min(row + ahead, intervals.size() - 1)]);
        const Interval& interval = intervals[row];
        table.at(Pause, row) = bits(interval.start - previousEnd);
        table.at(Duration, row) = bits(interval.end - interval.start);
        table.at(OnTrack, row) = interval.track;
        table.at(OfSignature, row) = interval.signature;
        finish(table, row, interval);
        previousEnd = interval.end;
    }
    return table;
}

/// `finish` sets the rest of an interval from its row.
template <typename Interval>
std::vector<Interval> unpackRows(const Columns& table, const auto& finish)
{
    std::vector<Interval> intervals(table.rows());
    Time previousEnd = 0;
    for (std::size_t row = 0; row < intervals.size(); ++row) {
        Interval& interval = intervals[row];
        interval.start = static_cast<Time>(bits(previousEnd) + table.at(Pause, row));
        interval.end = static_cast<Time>(bits(interval.start) + table.at(Duration, row));
        interval.track = static_cast<TrackId>(table.at(OnTrack, row));
        interval.signature = static_cast<SignatureId>(table.at(OfSignature, row));
        if (!interval.range().isValid() || (row > 0 && interval.start < previousEnd))
            throw DamagedData("a block holds impossible times");
        finish(interval, row);
        previousEnd = interval.end;
    }
    return intervals;
}

} // namespace

std::string packEvents(std::span<const Event> events, Effort effort)
{
    Event above;
    const auto finish = [&](Columns& table, std::size_t row, const Event& event) {
        table.at(Correlation, row) = zigzag(event.correlation - std::exchange(above.correlation, event.correlation));
        table.at(Amount, row) = event.amount;
        table.at(Detail, row) = zigzag(event.detail - std::exchange(above.detail, event.detail));
    };
    return packRows(events, EventColumns, finish).pack(effort);
}

std::vector<Event> unpackEvents(std::string_view packed)
{
    const Columns table = Columns::unpack(packed, EventColumns);
    Event above;
    return unpackRows<Event>(table, [&](Event& event, std::size_t row) {
        event.correlation = above.correlation += unzigzag(table.at(Correlation, row));
        event.amount = table.at(Amount, row);
        event.detail = above.detail += unzigzag(table.at(Detail, row));
    });
}

std::string packSpans(std::span<const Span> spans)
{
    const auto finish = [](Columns& table, std::size_t row, const Span& span) {
        table.at(Idle, row) = bits(span.range().duration() - span.busy);
        table.at(Merged, row) = span.count;
        table.at(Peak, row) = span.peak;
        table.at(BeyondPeak, row) = span.sum - span.peak;
    };
    return packRows(spans, SpanColumns, finish).pack();
}

std::vector<Span> unpackSpans(std::string_view packed)
{
    const Columns table = Columns::unpack(packed, SpanColumns);
    return unpackRows<Span>(table, [&](Span& span, std::size_t row) {
        if (table.at(Idle, row) > table.at(Duration, row))
            throw DamagedData("a tile holds impossible times");
        span.busy = static_cast<Time>(table.at(Duration, row) - table.at(Idle, row));
        span.count = table.at(Merged, row);
        span.peak = table.at(Peak, row);
        span.sum = span.peak + table.at(BeyondPeak, row);
    });
}

std::string packTotals(std::span<const Total> totals)
{
    Columns table(TotalColumns, totals.size());
    for (std::size_t row = 0; row < totals.size(); ++row) {
        const Total& total = totals[row];
        table.at(TotalTrack, row) = total.track;
        table.at(TotalSignature, row) = total.signature;
        table.at(Calls, row) = total.count;
        table.at(Sum, row) = bits(total.time);
        table.at(Shortest, row) = bits(total.shortest);
        table.at(Longest, row) = bits(total.longest);
        table.at(Bytes, row) = total.amount;
    }
    table.takeDifferences(TotalSignature);
    return table.pack();
}

std::vector<Total> unpackTotals(std::string_view packed)
{
    Columns table = Columns::unpack(packed, TotalColumns);
    table.undoDifferences(TotalSignature);
    std::vector<Total> totals;
    totals.reserve(table.rows());
    for (std::size_t row = 0; row < table.rows(); ++row) {
        totals.push_back({static_cast<TrackId>(table.at(TotalTrack, row)),
                          static_cast<SignatureId>(table.at(TotalSignature, row)), table.at(Calls, row),
                          static_cast<Time>(table.at(Sum, row)), static_cast<Time>(table.at(Shortest, row)),
                          static_cast<Time>(table.at(Longest, row)), table.at(Bytes, row)});
        if (const Total& total = totals.back();
            total.count == 0 || total.time < 0 || total.shortest < 0 || total.longest < total.shortest)
            throw DamagedData("its totals are impossible");
    }
    return totals;
}

} // namespace warpline
