#pragma once

#include "core/derive/steps/Cutting.h"
#include "core/derive/steps/Marks.h"
#include "core/derive/steps/Phases.h"

namespace warpline {

/// Turns the work of one process into steps: by its marks if it has any, and otherwise by its order.
class ProcessSteps {
public:
    /// It holds up to `window` pieces, and finds no loop whose step has more than a fifth of that.
    ProcessSteps(const PassContext& context, StepWriter& out, std::uint32_t process, std::vector<TrackId> rangeTracks,
                 std::size_t window);

    /// In order of start. The piece has its start and what it says of those before it; the caller fills in the rest.
    Piece& add(TimeRange range, bool isKernel);
    void finish();

private:
    /// The edge of a step, with the process's sums up to there.
    struct Cut {
        Time time = 0;
        Time busy = 0;
        std::uint64_t kernels = 0;
        TrackId stream = 0;
    };

    /// At `wanted`, or as near to it as the gap before that piece reaches. The index may be that after the last.
    Cut cutBefore(std::size_t index, Time wanted = -timeLimit) const;
    void flush(bool isLast);
    void cutAtMarks(bool isLast);
    void flushIfFull();
    void write(const std::vector<CutLoop>& loops);
    void beginLoop(StringId mark, std::uint64_t variety);
    void addSteps(const std::vector<Cut>& cuts);

    const PassContext& m_context;
    StepWriter& m_out;
    std::uint32_t m_process;
    std::vector<TrackId> m_rangeTracks;
    std::size_t m_window;

    std::vector<Piece> m_pieces;
    Time m_busyUntil = -timeLimit;
    Time m_busy = 0;
    std::uint64_t m_kernels = 0;

    LoopCutter m_cutter;
    bool m_hasFlushed = false;
    StringId m_markName = 0;
    std::optional<MarkCursor> m_marks;
    std::optional<TimeRange> m_mark; ///< The one that work is being launched in, or after.
    std::optional<TimeRange> m_nextMark;
    bool m_marksTile = true; ///< Where they are a small part of each step, nothing tells where the last one ends.
    std::optional<Cut> m_markedStart; ///< Of its step.

    std::uint32_t m_loops = 0;
    std::optional<std::uint32_t> m_loop;
    Phases m_phases;
};

} // namespace warpline
