#include "core/analysis/steps/StepProfile.h"

#include "core/analysis/operators/OperatorTimes.h"
#include "core/analysis/steps/RunPhases.h"
#include "core/analysis/steps/StepContents.h"
#include "core/derive/steps/Piece.h"
#include "core/query/Queries.h"
#include "core/query/Signatures.h"

#include <cmath>
#include <numbers>

namespace warpline {
namespace {

/// Of the median. The median distance from it tells, which a few long steps do not move.
double varianceOfTypical(std::span<const Step> steps)
{
    constexpr double distancesInDeviation = 1.4826;
    std::vector<double> values(steps.size());
    std::ranges::transform(steps, values.begin(),
                           [](const Step& step) { return static_cast<double>(step.range.duration()); });
    const double median = medianOf(values);
    for (double& value : values)
        value = std::abs(value - median);
    const double deviation = medianOf(values) * distancesInDeviation;
    return deviation * deviation * std::numbers::pi / 2 / static_cast<double>(steps.size());
}

class StepProfiler {
public:
    StepProfiler(const Trace& trace, const ProcessPhases& phases, const Progress& progress)
        : m_trace(trace), m_loop(*phases.loop), m_progress(progress), m_signatures(trace)
    {
        constexpr std::size_t mostSteps = 1000;
        forEachStep(trace, m_loop, [&](const Event& bar) {
            if (phases.at(bar.start) == Phase::Loop)
                m_steps.push_back(stepOf(trace, bar));
            return m_steps.size() < mostSteps;
        });
        // The recording may have ended within the last.
        if (m_steps.size() > 1 && m_steps.back().kernels < m_loop.typical.kernels)
            m_steps.pop_back();
    }

    std::optional<StepProfile> profile(StepGrouping by) &&
    {
        if (m_steps.empty())
            return std::nullopt;
        const TimeRange typical = m_loop.typical.range;
        StepProfile all{
            m_steps.size(), typical, {static_cast<double>(typical.duration()), 1, varianceOfTypical(m_steps)}};
        forEachWork(typical, [&](const Event& work) {
            all.work.push_back(work);
            all.keys.push_back(sumOfWork(work).first);
        });
        switch (by) {
        case StepGrouping::Kernel:
            forEachWork(range(), [&](const Event& work) { add(sumOfWork(work).second, work); });
            break;
        case StepGrouping::Operator: addOperators(); break;
        case StepGrouping::Range: addRanges(); break;
        case StepGrouping::Step: addIdleTime(); break;
        }
        const auto count = static_cast<double>(m_steps.size());
        for (auto& [key, sum] : m_sums) {
            const double mean = sum.share.time / count;
            const double squares = sum.squares + (sum.inStep * sum.inStep) - (count * mean * mean);
            if (sum.share.calls > 0)
                all.shares[key] = {mean, sum.share.calls / count,
                                   std::max(squares, 0.0) / std::max(count - 1, 1.0) / count, sum.share.names,
                                   sum.share.example};
        }
        return all;
    }

private:
    struct Sum {
        StepShare share;    ///< Of all steps.
        double squares = 0; ///< Of those before the current one.
        std::size_t step = 0;
        double inStep = 0;
    };
    using Entry = std::pair<const StepProfile::Key, Sum>;

    TimeRange range() const { return {m_steps.front().range.start, m_steps.back().range.end - 1}; }

    void forEachWork(TimeRange range, const auto& visit)
    {
        EventCursor cursor(m_trace, tracksOfKinds(m_trace, {TrackKind::Stream}, m_loop.process), range);
        for (std::uint64_t done = 0; const Event* work = cursor.next(); ++done) {
            if (m_progress && done % 16384 == 0)
                m_progress(0);
            if (work->start >= range.start && work->start < range.end && isWork(m_signatures.of(*work).kind))
                visit(*work);
        }
    }

    Entry& sumNamed(EventKind kind, const std::string& name)
    {
        return *m_sums
                    .try_emplace({StepChange::Part::Named, kind, GapCause::Unknown, withoutSpaces(name)},
                                 Sum{{.names = {name}}})
                    .first;
    }

    Entry& sumOfWork(const Event& work)
    {
        Entry*& entry = m_ofWork[work.signature];
        return *(entry = entry ? entry
                               : &sumNamed(m_signatures.of(work).kind, commonNameOf(m_trace, m_signatures.of(work))));
    }

    static void add(Sum& sum, std::size_t step, Time time)
    {
        if (std::exchange(sum.step, step) != step)
            sum.squares += std::pow(std::exchange(sum.inStep, 0), 2);
        sum.inStep += static_cast<double>(time);
        sum.share.time += static_cast<double>(time);
        ++sum.share.calls;
    }

    /// In order of time.
    void add(Sum& sum, const Event& event, bool canBeShown = true)
    {
        const auto step =
            std::ranges::upper_bound(m_steps, event.start, {}, [](const Step& each) { return each.range.end; });
        if (step == m_steps.end() || event.start < step->range.start)
            return;
        add(sum, static_cast<std::size_t>(step - m_steps.begin()), event.duration());
        const bool isTypical = step->range == m_loop.typical.range;
        if (std::optional<Event>& example = sum.share.example;
            canBeShown && (!example || (isTypical && example->start < step->range.start)))
            example = event;
    }

    void addOperators()
    {
        OperatorTracker tracker(m_trace, range());
        std::unordered_map<SignatureId, Entry*> known;
        const auto visit = [&](const Event& work, const OperatorCall* launcher, const Event* /*call*/) {
            if (!launcher || m_trace.trackOf(work).process != m_loop.process)
                return;
            Entry*& entry = known[launcher->event.signature];
            entry = entry ? entry
                          : &sumNamed(EventKind::Operator, operatorNameOf(m_trace, m_signatures.of(launcher->event)));
            add(entry->second, work);
        };
        if (hasOperators(m_trace))
            forEachLaunched(m_trace, range(), tracker, visit, m_progress);
    }

    /// From the start of the first work that each launched to the end of its last.
    void addRanges()
    {
        std::vector<TrackId> views;
        for (TrackId id = 0; const TraceTrack& each : m_trace.tracks()) {
            if (each.track.kind == TrackKind::Projection && each.track.process == m_loop.process &&
                static_cast<Projected>(each.track.subtype) == Projected::Ranges)
                views.push_back(id);
            ++id;
        }
        for (EventCursor cursor(m_trace, views, range()); const Event* bar = cursor.next();) {
            // Its last number may count the steps, and PyTorch's always do.
            std::string name(withoutCounters(m_trace.nameOf(*bar)));
            name.resize(std::max<std::size_t>(name.find_last_not_of("0123456789 #") + 1, name.empty() ? 0 : 1));
            add(sumNamed(EventKind::Range, name).second, *bar, false);
        }
    }

    void addIdleTime()
    {
        StepReader reader(m_trace, m_loop);
        for (std::size_t index = 0; index < m_steps.size(); ++index) {
            add(m_sums[{StepChange::Part::Busy, EventKind::Unknown, GapCause::Unknown, ""}], index,
                m_steps[index].busy);
            const StepContent content = reader.idleTimeOf(m_steps[index]);
            for (std::uint32_t cause = 0; cause < content.idle.size(); ++cause) {
                if (content.idle.at(cause) == 0)
                    continue;
                Sum& sum = m_sums[{StepChange::Part::Idle, EventKind::Unknown, static_cast<GapCause>(cause), ""}];
                add(sum, index, content.idle.at(cause));
                sum.share.example = sum.share.example ? sum.share.example : content.longestGaps.at(cause);
            }
        }
    }

    const Trace& m_trace;
    const Loop& m_loop;
    const Progress& m_progress;
    Signatures m_signatures;
    std::vector<Step> m_steps;
    std::map<StepProfile::Key, Sum> m_sums;
    std::unordered_map<SignatureId, Entry*> m_ofWork;
};

} // namespace

std::optional<StepProfile> stepProfileOf(const Trace& trace, StepGrouping by, const Progress& progress)
{
    const RunPhases phases(trace);
    return phases.main().loop ? StepProfiler(trace, phases.main(), progress).profile(by) : std::nullopt;
}

} // namespace warpline
