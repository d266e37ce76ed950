#include "core/derive/steps/Phases.h"

#include "core/derive/steps/Piece.h"

#include <cstdlib>

namespace warpline {

void Phases::judge(std::span<Step> steps)
{
    constexpr std::size_t fewestToGoBy = 8;
    constexpr std::size_t mostToGoBy = 1024;
    // Any program's short steps vary by that much, with the scheduler's and the profiler's interruptions.
    constexpr Time leastExcess = 50 * microsecond;
    if (steps.empty())
        return;
    const bool isFirst = m_count == 0;
    if (isFirst || steps.size() >= fewestToGoBy) {
        std::vector<Time> lengths;
        for (std::size_t index = steps.size() / 2; index < steps.size(); index += 1 + (2 * (steps.size() / mostToGoBy)))
            lengths.push_back(steps[index].range.duration());
        m_median = medianOf(lengths);
        for (Time& length : lengths)
            length = std::abs(length - m_median);
        m_noise = std::min(medianOf(lengths), m_median) / 2 * 9;
    }
    const auto exceeds = [&](std::size_t index, Time share) {
        return steps[index].range.duration() - m_median > std::max({m_median / share, m_noise, leastExcess});
    };
    // A step that is longer only because the same kernels have more to do, as in a factorisation, is not warming up.
    const auto warmsUp = [&](std::size_t index) {
        const Step& step = steps[index];
        const Step& later = steps[steps.size() / 2];
        const Time moreBusy = step.busy - later.busy;
        const bool shrinksGradually = index + 1 < steps.size() && step.busy / 2 < steps[index + 1].busy;
        return exceeds(index, 5) && (step.kernels != later.kernels || !shrinksGradually ||
                                     moreBusy < (step.range.duration() - m_median) / 4 * 3);
    };
    // The loop has settled when two steps in a row are as usual.
    std::size_t settled = 0;
    for (std::size_t index = 0; isFirst && index < std::min(settled + 2, (steps.size() + 1) / 2); ++index)
        settled = warmsUp(index) && index + 1 < steps.size() ? index + 1 : settled;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        steps[index].number = m_count++;
        steps[index].isStartUp = index < settled;
        steps[index].isOutlier = index >= settled && exceeds(index, 2);
    }
}

} // namespace warpline
