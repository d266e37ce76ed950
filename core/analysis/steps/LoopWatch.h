#pragma once

#include "core/derive/steps/Anchor.h"
#include "core/journal/EventSink.h"

#include <deque>

namespace warpline {

/// Follows the loop of each process of a run that is going on, in bounded memory, and tells when a step is far longer
/// than those before it, or no work finishes any more.
class LoopWatch final : public EventSink {
public:
    /// A step is slow at `factor` times the usual one. After `patience` without work, or a slow step's length if that
    /// is more, the process hangs, unless it has got over such a pause before. One that has ended is told of then if it
    /// crashed, or did the last work of all.
    LoopWatch(double factor, Time patience) : m_factor(factor), m_patience(patience) {}

    void add(const Event& event) override;
    void addLoss(const Loss& loss) override;
    std::uint64_t eventCount() const { return m_eventCount; }

    /// All work that had ended by `now` has been added. Returns the worst that has happened since the last call.
    std::optional<Trigger> review(Time now);

private:
    struct Loop {
        std::vector<Piece> arrived;     ///< Beats that have not been followed yet.
        std::vector<Piece> unexplained; ///< Those since the anchor last came.
        std::uint64_t lastGraph = 0;    ///< Its correlation.
        Time lastEnd = 0;
        Time searchedAt = 0;
        std::optional<Anchor> anchor;
        std::uint32_t sinceNamesake = 0;
        Time began = 0;
        Time stepBegan = 0;
        std::deque<Time> steps; ///< The lengths of the latest.
        bool hangs = false;
        Time longestPause = 0; ///< Of the hangs that came to an end.
        Time lostAt = 0;       ///< Work that is missing would look like a slow step.
        Time endSeenAt = 0;
        bool isEndTold = false;

        /// Nothing until it has gone round for long enough to judge by.
        std::optional<Time> usualStep() const;
    };

    std::optional<Trigger> follow(Loop& loop, const Piece& beat) const;
    std::optional<Trigger> judgeSilence(Loop& loop, const Process& process, Time now) const;
    static void searchAnchor(Loop& loop, Time now);
    Time slowFrom(Time usual) const;

    double m_factor;
    Time m_patience;
    std::uint64_t m_eventCount = 0;
    Time m_lastEnd = 0;
    std::map<std::uint32_t, Loop> m_loops; ///< By process.
};

} // namespace warpline
