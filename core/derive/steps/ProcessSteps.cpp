#include "core/derive/steps/ProcessSteps.h"

#include "core/base/Prefetch.h"

namespace warpline {

ProcessSteps::ProcessSteps(const PassContext& context, StepWriter& out, std::uint32_t process,
                           std::vector<TrackId> rangeTracks, std::size_t window)
    : m_context(context), m_out(out), m_process(process), m_rangeTracks(std::move(rangeTracks)), m_window(window)
{
}

Piece& ProcessSteps::add(TimeRange range, bool isKernel)
{
    flushIfFull();
    prefetchRoom(m_pieces);
    Piece& piece = m_pieces.emplace_back();
    piece.start = range.start;
    piece.busyUntil = m_busyUntil;
    piece.busyBefore = m_busy - std::max(m_busyUntil - range.start, Time{0});
    piece.kernelsBefore = m_kernels;
    m_busy += std::max(range.end - std::max(range.start, m_busyUntil), Time{0});
    m_busyUntil = std::max(m_busyUntil, range.end);
    m_kernels += isKernel ? 1U : 0U;
    return piece;
}

/// The last piece only tells where a step that ends before it does.
void ProcessSteps::flushIfFull()
{
    if (m_pieces.size() > m_window)
        flush(false);
}

void ProcessSteps::finish()
{
    flushIfFull();
    if (m_pieces.empty())
        return;
    m_pieces.push_back({timeLimit, timeLimit, m_busyUntil, m_busy, m_kernels});
    flush(true);
    m_pieces = {};
}

ProcessSteps::Cut ProcessSteps::cutBefore(std::size_t index, Time wanted) const
{
    const Piece& piece = m_pieces[index];
    const Time time = std::clamp(wanted, piece.readyAt(), piece.start);
    return {time == -timeLimit ? piece.start : time, piece.busyBefore, piece.kernelsBefore, piece.stream};
}

void ProcessSteps::flush(bool isLast)
{
    const Pieces window = Pieces(m_pieces).first(m_pieces.size() - 1);
    std::optional<Marks> marks;
    if (!std::exchange(m_hasFlushed, true))
        marks = chooseMarks(m_context.trace, m_rangeTracks, window, m_context.steps);
    std::vector<CutLoop> loops;
    if (!m_marks && !(marks && marks->saysSo) && m_context.steps.range.empty())
        loops = m_cutter.cut(window, isLast);
    // A range that merely repeats may be a part of a step, such as a layer.
    const auto isOuterTo = [&](const CutLoop& loop) {
        return (loop.cuts.back() - loop.cuts.front()) * 2 > window.size() && loop.cuts.size() * 3 < marks->count * 2;
    };
    if (marks && std::ranges::none_of(loops, isOuterTo)) {
        m_markName = marks->name;
        m_nextMark = m_marks.emplace(m_context.trace, *marks).next();
    }
    std::size_t done = window.size();
    if (m_marks) {
        cutAtMarks(isLast);
    } else {
        write(loops);
        // A loop may have begun at the very end.
        done = std::max(loops.empty() ? 0 : loops.back().cuts.back(),
                        !loops.empty() && loops.back().isOpen ? 0 : window.size() - (window.size() / 8));
    }
    m_pieces.erase(m_pieces.begin(), m_pieces.begin() + static_cast<std::ptrdiff_t>(done));
}

void ProcessSteps::cutAtMarks(bool isLast)
{
    // A side stream may fetch the next step's data early. A step begins when all of the one before has started.
    for (std::size_t index = m_pieces.size() - 1; index > 0; --index)
        m_pieces[index - 1].launched = std::min(m_pieces[index - 1].launched, m_pieces[index].launched);
    std::vector<Cut> cuts;
    if (m_markedStart)
        cuts.push_back(*m_markedStart);
    for (std::size_t index = 0; index + (isLast ? 0 : 1) < m_pieces.size() && (m_mark || m_nextMark); ++index) {
        prefetchAfter(m_pieces, index);
        const Time launched = m_pieces[index].launched;
        const bool isAfterAll = isLast && index + 1 == m_pieces.size();
        const std::optional<TimeRange> before = m_mark;
        while (!isAfterAll && m_nextMark && m_nextMark->start <= launched) {
            m_marksTile = !m_mark || m_mark->duration() >= (m_nextMark->start - m_mark->start) / 2;
            m_mark = std::exchange(m_nextMark, m_marks->next());
        }
        if (m_mark && (isAfterAll || (!m_nextMark && launched > m_mark->end))) {
            if (before && m_marksTile)
                cuts.push_back(cutBefore(index, before->end));
            m_mark = m_nextMark = std::nullopt;
        } else if (m_mark != before) {
            cuts.push_back(cutBefore(index, m_mark->start));
        }
    }
    m_markedStart = cuts.empty() ? std::nullopt : std::optional(cuts.back());
    if (cuts.size() > 1 && m_loops == 0)
        beginLoop(m_markName, 0);
    addSteps(cuts);
}

void ProcessSteps::write(const std::vector<CutLoop>& loops)
{
    for (const CutLoop& loop : loops) {
        if (!loop.continues)
            beginLoop(0, loop.pattern.variety);
        std::vector<Cut> cuts;
        cuts.reserve(loop.cuts.size());
        for (const std::size_t index : loop.cuts)
            cuts.push_back(cutBefore(index, cuts.empty() && !loop.continues ? m_pieces[index].launched : -timeLimit));
        addSteps(cuts);
    }
}

void ProcessSteps::beginLoop(StringId mark, std::uint64_t variety)
{
    if (m_loop)
        m_out.end(*m_loop);
    m_loop = m_out.begin({m_process, m_loops++, mark, variety});
    m_phases = {};
}

void ProcessSteps::addSteps(const std::vector<Cut>& cuts)
{
    if (!m_loop)
        return;
    std::vector<Step> steps;
    steps.reserve(cuts.size());
    for (std::size_t index = 1; index < cuts.size(); ++index) {
        const Cut& from = cuts[index - 1];
        const Cut& to = cuts[index];
        steps.push_back({.range = {from.time, to.time},
                         .busy = to.busy - from.busy,
                         .kernels = to.kernels - from.kernels,
                         .stream = from.stream,
                         .loop = *m_loop});
    }
    m_phases.judge(steps);
    for (const Step& step : steps)
        m_out.add(step);
}

} // namespace warpline
