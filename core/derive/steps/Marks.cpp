#include "core/derive/steps/Marks.h"

#include "core/derive/steps/Anchor.h"

#include <map>

namespace warpline {
namespace {

constexpr std::string_view profilerStep = "ProfilerStep#";

std::string stemOf(std::string name)
{
    std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return name;
}

bool isNameOfStep(std::string_view stem)
{
    constexpr std::array<std::string_view, 10> names{"step",      "iter",      "iteration", "batch",
                                                     "timestep",  "trainstep", "trainiter", "trainingstep",
                                                     "minibatch", "decodestep"};
    std::string letters;
    for (const char letter : stem) {
        if (const auto byte = static_cast<unsigned char>(letter); std::isalpha(byte) != 0)
            letters += static_cast<char>(std::tolower(byte));
    }
    return std::ranges::count(names, letters) > 0;
}

struct Repeats {
    Marks marks;
    TimeRange span;
    Time inside = 0;
};

/// By their stems, the ranges of one track that begin by `until`.
std::map<std::string, Repeats> repeatsOn(const Trace& trace, TrackId track, Time until, const StepChoice& choice)
{
    // What lies deeper is a part of a step, and there can be millions of names.
    constexpr std::size_t deepest = 3;
    constexpr std::size_t mostStems = 4096;
    const std::string wanted = stemOf(choice.range);
    std::map<std::string, Repeats> all;
    std::vector<Time> ends;
    for (EventCursor cursor(trace, std::array{track}, {-timeLimit, until}); const Event* range = cursor.next();) {
        std::erase_if(ends, [&](Time end) { return end <= range->start; });
        if ((ends.size() > deepest && wanted.empty()) || range->duration() == 0)
            continue;
        ends.push_back(range->end);
        const std::string stem = stemOf(trace.nameOf(*range));
        if (choice.range.empty() ? all.size() >= mostStems && !all.contains(stem) : stem != wanted)
            continue;
        const auto [entry, isNew] =
            all.try_emplace(stem, Repeats{{track, stem, trace.signature(range->signature).name}, range->range()});
        if (Repeats& repeats = entry->second; isNew || range->start >= repeats.span.end) {
            ++repeats.marks.count;
            repeats.span.end = range->end;
            repeats.inside += range->duration();
        }
    }
    return all;
}

/// Higher for better marks, and 0 for none.
int rankOf(const Repeats& repeats, const Track& track, Pieces pieces, const StepChoice& choice)
{
    const Marks& marks = repeats.marks;
    if (!choice.range.empty() || marks.stem == profilerStep)
        return 4;
    // The work alone tells more steps than these, and better.
    if (marks.stem.starts_with("Optimizer.step#"))
        return marks.count >= 2 && marks.count <= fewestSteps ? 2 : 0;
    // Libraries mark their own calls in domains of their own.
    if (track.kind != TrackKind::Nvtx || marks.count < 2)
        return 0;
    const bool saysSo = isNameOfStep(marks.stem);
    if (!saysSo && (track.name != 0 || repeats.inside < repeats.span.duration() / 5 * 4))
        return 0;
    const auto launched = std::ranges::count_if(
        pieces, [&](const Piece& piece) { return repeats.span.touches({piece.launched, piece.launched}); });
    if (launched * (saysSo ? 10 : 2) < std::ssize(pieces))
        return 0;
    return saysSo ? 3 : 1 + (marks.count >= fewestSteps ? 1 : 0);
}

} // namespace

std::optional<Marks> chooseMarks(const Trace& trace, std::span<const TrackId> tracks, Pieces pieces,
                                 const StepChoice& choice)
{
    if (choice.ignoresMarks)
        return std::nullopt;
    const Time until = choice.range.empty() ? std::ranges::max(pieces, {}, &Piece::launched).launched : timeLimit;
    std::optional<Marks> best;
    int bestRank = 0;
    for (const TrackId track : tracks) {
        for (const auto& [stem, repeats] : repeatsOn(trace, track, until, choice)) {
            const int rank = rankOf(repeats, trace.catalog().tracks[track], pieces, choice);
            if (rank > bestRank || (best && rank == bestRank && repeats.marks.count < best->count)) {
                best = repeats.marks;
                best->saysSo = rank >= 3;
                bestRank = rank;
            }
        }
    }
    return best;
}

MarkCursor::MarkCursor(const Trace& trace, const Marks& marks)
    : m_trace(trace), m_stem(marks.stem), m_cursor(trace, std::array{marks.track})
{
}

std::optional<TimeRange> MarkCursor::next()
{
    while (const Event* range = m_cursor.next()) {
        if (range->start >= m_end && range->duration() > 0 && stemOf(m_trace.nameOf(*range)) == m_stem) {
            m_end = range->end;
            return range->range();
        }
    }
    return std::nullopt;
}

} // namespace warpline
