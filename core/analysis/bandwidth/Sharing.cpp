// All that a sample holds goes to the work in it, which allows for clocks that are a little apart. A piece that fills a
// neighbouring sample is taken to go on at that rate. The shorter ones share the rest.

#include "core/analysis/bandwidth/Sharing.h"

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <span>

namespace warpline {
namespace {

Time commonTime(TimeRange a, TimeRange b)
{
    return std::max(std::min(a.end, b.end) - std::max(a.start, b.start), Time{0});
}

/// Only the piece that reaches furthest hears of a later one, but any other has been overlapped by that piece already.
void findOverlaps(std::vector<WorkPiece>& pieces)
{
    WorkPiece* furthest = nullptr;
    for (WorkPiece& piece : pieces) {
        if (furthest) {
            piece.overlapped = commonTime(piece.event.range(), furthest->event.range());
            furthest->overlapped = saturatedSum(furthest->overlapped, piece.overlapped);
        }
        if (!furthest || piece.event.end > furthest->event.end)
            furthest = &piece;
    }
}

/// Visits each sample's index with the pieces that lie in it.
void forEachSample(std::vector<WorkPiece>& pieces, std::span<const DramSample> samples, const auto& visit)
{
    std::vector<WorkPiece*> active;
    auto next = pieces.begin();
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const TimeRange range = samples[index].range;
        for (; next != pieces.end() && next->event.start < range.end; ++next)
            active.push_back(&*next);
        std::erase_if(active, [&](const WorkPiece* piece) { return commonTime(piece->event.range(), range) == 0; });
        visit(index, active);
    }
}

std::optional<double> rateBeside(const WorkPiece& piece, std::span<const DramSample> samples, std::size_t sample,
                                 std::size_t way)
{
    for (const std::size_t other : {sample - 1, sample + 1}) {
        const Time filled = other < samples.size() ? commonTime(samples[other].range, piece.event.range()) : 0;
        if (filled > 0 && filled == samples[other].range.duration())
            return samples[other].bytes.at(way) / static_cast<double>(filled);
    }
    return std::nullopt;
}

/// The clocks of samples and kernels are about 2 µs apart on Hopper, and drift. Where a long piece begins or ends, the
/// bytes read tell by how much, once the time that it takes to run up or down is allowed for. This finds both by least
/// squares.
class LagFit {
public:
    void add(std::span<const DramSample> samples, std::size_t sample, std::span<WorkPiece* const> pieces)
    {
        const TimeRange range = samples[sample].range;
        double excess = samples[sample].bytes[0];
        double ending = 0;
        double beginning = 0;
        for (const WorkPiece* piece : pieces) {
            const std::optional<double> rate = rateBeside(*piece, samples, sample, 0);
            if (!rate)
                return;
            excess -= *rate * static_cast<double>(commonTime(range, piece->event.range()));
            ending += piece->event.end < range.end ? *rate : 0;
            beginning += piece->event.start > range.start ? *rate : 0;
        }
        if (ending + beginning > 0)
            m_edges.push_back({ending - beginning, ending + beginning, excess});
    }

    /// 0 unless it is small and certain: kernels whose rate changes as they run can pass for a lag.
    Time lag() const
    {
        constexpr std::size_t fewestEdges = 8;
        constexpr double largestLag = 5 * microsecond;
        constexpr double largestError = 0.5 * microsecond;
        const auto sum = [&](double Edge::* a, double Edge::* b) {
            return std::accumulate(m_edges.begin(), m_edges.end(), 0.0,
                                   [&](double total, const Edge& edge) { return total + (edge.*a * edge.*b); });
        };
        const double lags = sum(&Edge::perLag, &Edge::perLag);
        const double ramps = sum(&Edge::perRamp, &Edge::perRamp);
        const double both = sum(&Edge::perLag, &Edge::perRamp);
        const double byLag = sum(&Edge::perLag, &Edge::excess);
        const double byRamp = sum(&Edge::perRamp, &Edge::excess);
        const double determinant = (lags * ramps) - (both * both);
        if (m_edges.size() < fewestEdges || determinant <= lags * ramps / 100)
            return 0;
        const double found = ((byLag * ramps) - (byRamp * both)) / determinant;
        const double ramp = ((byRamp * lags) - (byLag * both)) / determinant;
        const double unexplained = sum(&Edge::excess, &Edge::excess) - (found * byLag) - (ramp * byRamp);
        const double variance = unexplained / static_cast<double>(m_edges.size() - 2) * ramps / determinant;
        return std::abs(found) <= largestLag && variance <= largestError * largestError ? std::llround(found) : 0;
    }

private:
    /// The bytes that a sample gains for each nanosecond of lag and of ramp, and those that it has gained.
    struct Edge {
        double perLag;
        double perRamp;
        double excess;
    };

    std::vector<Edge> m_edges;
};

/// Of one way: reading or writing.
class ByteSharing {
public:
    ByteSharing(std::span<const DramSample> samples, std::size_t way) : m_samples(samples), m_way(way) {}

    void add(std::size_t sample, std::span<WorkPiece* const> pieces)
    {
        m_long.clear();
        const std::size_t firstShort = m_short.size();
        for (WorkPiece* piece : pieces) {
            const auto time = static_cast<double>(commonTime(m_samples[sample].range, piece->event.range()));
            if (const std::optional<double> rate = rateBeside(*piece, m_samples, sample, m_way))
                m_long.push_back({piece, time, *rate});
            else
                m_short.push_back(
                    {piece, time, m_kinds.try_emplace(piece->event.signature, m_kinds.size()).first->second});
        }
        const double bytes = m_samples[sample].bytes.at(m_way);
        double expected = 0;
        for (const LongPart& part : m_long)
            expected += part.rate * part.time;
        const double taken = m_short.size() > firstShort ? std::min(expected, bytes) : bytes;
        shareAmongLong(taken, expected);
        if (m_short.size() > firstShort)
            m_rests.push_back({bytes - taken, firstShort, m_short.size() - firstShort});
    }

    /// Launches that are alike fall differently into the samples, which tells their rates apart. Each round shares
    /// the bytes by the rates so far, and takes new rates from the result.
    void finish()
    {
        constexpr int rounds = 50;
        constexpr double momentum = 0.9; // Without it, kernels that alternate need hundreds of rounds.
        std::vector<double> times(m_kinds.size());
        for (const ShortPart& part : m_short)
            times[part.kind] += part.time;
        std::vector<double> rates(m_kinds.size(), 1);
        std::vector<double> steps(m_kinds.size());
        for (int round = 0; round < rounds; ++round) {
            std::vector<double> next(rates.size());
            shareRests(rates,
                       [&](const ShortPart& part, double bytes) { next[part.kind] += bytes / times[part.kind]; });
            for (std::size_t kind = 0; kind < rates.size(); ++kind) {
                const double change = next[kind] > 0 ? std::log(next[kind] / rates[kind]) : 0;
                const bool goesOn = round > 1 && change * steps[kind] > 0;
                const double extra = goesOn ? std::clamp(momentum * steps[kind], -1.0, 1.0) : 0;
                steps[kind] = change + extra;
                rates[kind] = next[kind] * std::exp(extra);
            }
        }
        shareRests(rates, [&](const ShortPart& part, double bytes) { part.piece->bytes.at(m_way) += bytes; });
    }

private:
    struct LongPart {
        WorkPiece* piece;
        double time;
        double rate;
    };
    struct ShortPart {
        WorkPiece* piece;
        double time;
        std::size_t kind;
    };
    /// What a sample has left for a run of short parts.
    struct Rest {
        double bytes;
        std::size_t first;
        std::size_t count;
    };

    /// One kernel runs down and the next runs up, so each loses the same time, wherever the sample's ends lie.
    void shareAmongLong(double bytes, double expected)
    {
        double rates = 0;
        for (const LongPart& part : m_long)
            rates += part.rate;
        const auto weightOf = [&](const LongPart& part) {
            return rates > 0 && bytes > 0 ? part.rate * std::max(part.time + ((bytes - expected) / rates), 0.0)
                                          : part.time;
        };
        double weights = 0;
        for (const LongPart& part : m_long)
            weights += weightOf(part);
        for (const LongPart& part : m_long)
            part.piece->bytes.at(m_way) += weights > 0 ? bytes * weightOf(part) / weights : 0;
    }

    void shareRests(const std::vector<double>& rates, const auto& give) const
    {
        for (const Rest& rest : m_rests) {
            const std::span parts = std::span(m_short).subspan(rest.first, rest.count);
            double weights = 0;
            for (const ShortPart& part : parts)
                weights += rates[part.kind] * part.time;
            for (const ShortPart& part : parts)
                give(part, weights > 0 ? rest.bytes * (rates[part.kind] * part.time / weights) : 0);
        }
    }

    std::span<const DramSample> m_samples;
    std::size_t m_way;
    std::vector<LongPart> m_long; ///< Of the sample in hand.
    std::vector<ShortPart> m_short;
    std::vector<Rest> m_rests;
    std::map<SignatureId, std::size_t> m_kinds;
};

} // namespace

void shareSamples(std::vector<WorkPiece>& pieces, std::vector<DramSample> samples)
{
    findOverlaps(pieces);
    LagFit fit;
    forEachSample(pieces, samples, [&](std::size_t index, const auto& active) { fit.add(samples, index, active); });
    for (const Time lag = fit.lag(); DramSample & sample : samples)
        sample.range = {sample.range.start - lag, sample.range.end - lag};

    std::array ways{ByteSharing(samples, 0), ByteSharing(samples, 1)};
    forEachSample(pieces, samples, [&](std::size_t index, const auto& active) {
        const TimeRange range = samples[index].range;
        for (WorkPiece* piece : active) {
            piece->sampled += commonTime(piece->event.range(), range);
            piece->interval = range.duration();
        }
        for (ByteSharing& way : ways)
            way.add(index, active);
    });
    for (ByteSharing& way : ways)
        way.finish();
}

} // namespace warpline
