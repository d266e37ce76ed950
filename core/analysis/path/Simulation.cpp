#include "core/analysis/path/Simulation.h"

#include "core/analysis/steps/RunPhases.h"
#include "core/base/Units.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

struct Lengths {
    double median = 0;
    double mean = 0;
};

Lengths lengthsOf(std::vector<TimeRange> steps)
{
    double sum = 0;
    for (const TimeRange step : steps)
        sum += static_cast<double>(step.duration());
    const auto middle = steps.begin() + (std::ssize(steps) / 2);
    std::ranges::nth_element(steps, middle, {}, &TimeRange::duration);
    return {static_cast<double>(middle->duration()), sum / static_cast<double>(steps.size())};
}

Time endOfAll(std::span<const TimeRange> times)
{
    return times.empty() ? 0 : std::ranges::max(times, {}, &TimeRange::end).end;
}

} // namespace

Simulation::Simulation(const Trace& trace, std::uint64_t mostEvents, const Progress& progress)
    : m_trace(trace), m_graph(taskGraphOf(trace, mostEvents, progress)), m_recorded(m_graph.tasks.size())
{
    std::ranges::transform(m_graph.tasks, m_recorded.begin(), &Task::range);
    const RunPhases phases(trace);
    const ProcessPhases& main = phases.main();
    const std::optional<TrackId> view = main.loop ? stepsViewOf(trace, main.loop->process) : std::nullopt;
    if (!view || m_graph.workCount == 0)
        return;
    m_typical = main.loop->typical.range;
    m_allSteps = main.steps;
    for (EventCursor cursor(trace, std::array{*view}, m_graph.range); const Event* step = cursor.next();) {
        if (step->start >= m_graph.range.start && step->end - 1 <= m_graph.range.end &&
            main.at(step->start) == Phase::Loop)
            m_steps.push_back(step->range());
    }
}

std::size_t Simulation::typicalStep() const
{
    const auto step = std::ranges::lower_bound(m_steps, m_typical.start, {}, &TimeRange::start);
    return std::min(static_cast<std::size_t>(step - m_steps.begin()), m_steps.size() - 1);
}

std::pair<TaskId, TaskId> Simulation::workIn(TimeRange step) const
{
    const std::span work = std::span(m_recorded).first(m_graph.workCount);
    const auto firstFrom = [&](Time time) {
        return static_cast<TaskId>(std::ranges::lower_bound(work, time, {}, &TimeRange::start) - work.begin());
    };
    return {firstFrom(step.start), firstFrom(step.end)};
}

std::vector<TimeRange> Simulation::stepsAt(std::span<const TimeRange> times) const
{
    std::vector<TimeRange> steps;
    steps.reserve(m_steps.size());
    TaskId work = 0;
    Time end = -timeLimit;
    const auto endOfWorkBefore = [&](Time time) {
        for (; work < m_graph.workCount && m_recorded[work].start < time; ++work)
            end = std::max(end, times[work].end);
        return end = work == 0 ? time : end;
    };
    for (const TimeRange step : m_steps)
        steps.push_back({endOfWorkBefore(step.start), endOfWorkBefore(step.end)});
    return steps;
}

double Simulation::measureError() const
{
    const Prediction check = predict(std::array{change::meanLatencies()});
    const Time recorded = check.step.value_or(check.run);
    return percentOf(check.predictedStep.value_or(check.predictedRun) - recorded, recorded).value_or(0);
}

Prediction Simulation::predict(std::span<const Change> changes) const
{
    Prediction result{.run = m_trace.range().duration()};
    Timings timings(m_graph);
    for (const Change& each : changes)
        result.changed.push_back(each(m_trace, m_graph, timings));
    result.times = replay(m_graph, timings);
    auto saving = static_cast<double>(endOfAll(m_recorded) - endOfAll(result.times));
    if (!m_steps.empty()) {
        const Lengths before = lengthsOf(stepsAt(m_recorded));
        const Lengths after = lengthsOf(stepsAt(result.times));
        const auto typical = static_cast<double>(m_typical.duration());
        // A marked step can end long after its work. Among many, the median of either kind is of the same steps.
        constexpr std::size_t manySteps = 3;
        const double predicted = m_steps.size() >= manySteps && before.median > 0
                                     ? typical * (after.median / before.median)
                                     : typical - before.median + after.median;
        result.step = m_typical.duration();
        result.predictedStep = static_cast<Time>(std::clamp(predicted, 0.0, static_cast<double>(timeLimit)));
        result.stepSaving = static_cast<Time>(before.mean - after.mean);
        saving = m_graph.isCut ? (before.mean - after.mean) * static_cast<double>(m_allSteps) : saving;
    }
    result.predictedRun =
        static_cast<Time>(std::clamp(static_cast<double>(result.run) - saving, 0.0, static_cast<double>(timeLimit)));
    return result;
}

} // namespace warpline
