#include "core/analysis/operators/OperatorTimes.h"

#include "core/analysis/operators/Chains.h"
#include "core/analysis/operators/Peaks.h"
#include "core/analysis/steps/RunPhases.h"
#include "core/query/CallFinder.h"
#include "core/query/Queries.h"

#include <cmath>
#include <utility>

namespace warpline {
namespace {

class OperatorSummer {
public:
    explicit OperatorSummer(const Trace& trace)
        : m_trace(trace),
          m_phases(trace),
          m_tracker(trace, trace.scope(), [this](const OperatorCall& call) { addCall(call); }),
          m_chains(trace)
    {
    }

    OperatorTimes sum(const Progress& progress) &&
    {
        forEachLaunched(
            m_trace, m_trace.scope(), m_tracker,
            [this](const Event& work, const OperatorCall* launcher, const Event* call) {
                addCoverage(work, launcher);
                const std::optional bare =
                    launcher || !call ? std::nullopt : std::optional(m_tracker.placeOfBareCall(*call));
                addWork(work, bare ? &*bare : launcher);
            },
            progress);
        m_tracker.finish();
        m_times.chains = m_chains.finish();
        for (auto& [key, sum] : m_sums) {
            addPeaks(sum);
            m_times.sums.push_back(sum);
        }
        addUtilization();
        return std::move(m_times);
    }

private:
    const std::optional<OperatorCost>& costOfCall(const OperatorCall& call)
    {
        const auto [entry, isNew] = m_costs.try_emplace(call.event.signature);
        if (isNew)
            entry->second = costOf(m_trace.nameOf(call.event),
                                   inputsOf(m_trace.arguments(m_trace.signature(call.event.signature).arguments)));
        return entry->second;
    }

    OperatorSum& sumOf(const OperatorCall& call)
    {
        const OperatorCall* parent = call.parent.get();
        const bool isEntry = !parent || parent->stack != call.stack || parent->pass != call.pass;
        while (parent && !costOfCall(*parent))
            parent = parent->parent.get();
        const std::uint32_t process = m_trace.trackOf(call.event).process;
        const auto [entry, isNew] =
            m_sums.try_emplace({call.event.signature, call.stack, process, call.pass, isEntry, parent != nullptr});
        if (isNew)
            entry->second = {.signature = call.event.signature,
                             .stack = call.stack,
                             .pass = call.pass,
                             .isEntry = isEntry,
                             .isInCosted = parent != nullptr,
                             .steps = m_phases.ofProcess(process).steps,
                             .example = call.event};
        return entry->second;
    }

    bool isSteady(const Event& event) const
    {
        return m_phases.ofProcess(m_trace.trackOf(event).process).at(event.start) == Phase::Loop;
    }

    void addCall(const OperatorCall& call)
    {
        if (!m_trace.scope().touches({call.event.start, call.event.start}))
            return;
        OperatorSum& sum = sumOf(call);
        const Time duration = call.event.duration();
        for (OperatorFigures* figures : {&sum.all, isSteady(call.event) ? &sum.steady : nullptr}) {
            if (!figures)
                continue;
            ++figures->calls;
            figures->cpu = saturatedSum(figures->cpu, duration);
            figures->ownCpu = saturatedSum(figures->ownCpu, duration - std::min(call.inChildren, duration));
        }
    }

    void addCoverage(const Event& work, const OperatorCall* launcher)
    {
        const Time duration = work.duration();
        m_times.gpu = saturatedSum(m_times.gpu, duration);
        m_times.withOperator = saturatedSum(m_times.withOperator, launcher ? duration : 0);
        m_times.withLine = saturatedSum(m_times.withLine,
                                        launcher && m_tracker.sites().ownFrameOf(launcher->stack) != 0 ? duration : 0);
    }

    bool shouldHaveCost(const Event& work, const OperatorCall& launcher)
    {
        const auto [entry, isNew] = m_shouldHaveCost.try_emplace({work.signature, launcher.event.signature});
        if (isNew)
            entry->second = m_trace.signature(work.signature).kind == EventKind::Kernel &&
                            isWorthCounting(m_trace.nameOf(launcher.event), m_trace.nameOf(work));
        return entry->second;
    }

    void addWork(const Event& work, const OperatorCall* launcher)
    {
        const Time duration = work.duration();
        const bool isInLoop = isSteady(work);
        const std::uint64_t run = m_trace.signature(work.signature).graph != 0 ? work.correlation : 0;
        const OperatorCost* outermostCost = nullptr;
        for (const OperatorCall* call = launcher; call; call = call->parent.get()) {
            OperatorSum& sum = sumOf(*call);
            if (sum.all.runs == 0 || duration > sum.example.duration())
                sum.example = work;
            const bool isNewRun = std::exchange(call->lastRun, run) != run || sum.all.runs == 0;
            addTo(sum.all, duration, call == launcher, isNewRun);
            if (isInLoop)
                addTo(sum.steady, duration, call == launcher, isNewRun);
            if (const std::optional<OperatorCost>& cost = costOfCall(*call))
                outermostCost = &*cost;
        }
        if (launcher && !outermostCost && shouldHaveCost(work, *launcher))
            sumOf(*launcher).uncounted = saturatedSum(sumOf(*launcher).uncounted, duration);
        if (isInLoop)
            m_chains.add(work, launcher, outermostCost);
    }

    static void addTo(OperatorFigures& figures, Time duration, bool isOwn, bool isNewRun)
    {
        figures.runs += isNewRun ? 1U : 0U;
        figures.gpu = saturatedSum(figures.gpu, isOwn ? duration : 0);
        figures.totalGpu = saturatedSum(figures.totalGpu, duration);
    }

    void addPeaks(OperatorSum& sum)
    {
        const Gpu* gpu = m_trace.gpuOf(sum.example.track);
        if (!gpu || m_trace.signature(sum.example.signature).kind != EventKind::Kernel)
            return;
        sum.cost = m_costs[sum.signature];
        if (!sum.cost)
            return;
        NumberType& precision = sum.cost->precision;
        if (sum.cost->isForTensorCores() && precision == NumberType::Fp32) {
            // Only its kernel or its speed tells whether TF32 was allowed.
            const double rate = sum.cost->flops * static_cast<double>(sum.all.runs) * second /
                                static_cast<double>(sum.all.totalGpu + 1);
            const bool isTf32 = containsAny(m_trace.nameOf(sum.example), {"tf32", "tensorop", "s1688", "nvjet"}) ||
                                rate > peakFlopsOf(gpu->device, NumberType::Fp32);
            precision = isTf32 && peakFlopsOf(gpu->device, NumberType::Tf32) > 0 ? NumberType::Tf32 : precision;
        }
        sum.peakFlops = sum.cost->isForTensorCores() ? peakFlopsOf(gpu->device, precision) : 0;
        sum.peakBandwidth = peakBandwidthOf(gpu->device);
    }

    void addUtilization()
    {
        const ProcessPhases& main = m_phases.main();
        if (!main.loop || main.steps == 0)
            return;
        double flops = 0;
        double timeAtPeak = 0;
        Time counted = 0;
        Time uncounted = 0;
        std::set<const Gpu*> gpus;
        for (const OperatorSum& sum : m_times.sums) {
            uncounted = saturatedSum(uncounted, sum.uncounted);
            if (!sum.cost || !sum.cost->isForTensorCores() || sum.isInCosted)
                continue;
            counted += sum.all.totalGpu;
            if (sum.steady.runs == 0 || m_trace.trackOf(sum.example).process != main.loop->process)
                continue;
            flops += sum.cost->flops * static_cast<double>(sum.steady.runs);
            timeAtPeak += sum.peakFlops > 0
                              ? sum.cost->flops * static_cast<double>(sum.steady.runs) * second / sum.peakFlops
                              : HUGE_VAL;
            gpus.insert(m_trace.gpuOf(sum.example.track));
        }
        m_times.uncounted = uncounted > counted / 20 ? uncounted : 0;
        if (flops == 0 || m_times.uncounted > 0)
            return;
        m_times.stepFlops = flops / static_cast<double>(main.steps);
        m_times.countedShare = static_cast<double>(counted) / static_cast<double>(std::max<Time>(m_times.gpu, 1));
        if (std::isfinite(timeAtPeak) && main.time > 0)
            m_times.utilization = timeAtPeak / static_cast<double>(main.time) / static_cast<double>(gpus.size());
    }

    const Trace& m_trace;
    RunPhases m_phases;
    OperatorTracker m_tracker;
    ChainFinder m_chains;
    std::unordered_map<SignatureId, std::optional<OperatorCost>> m_costs;
    std::map<std::tuple<SignatureId, StackId, std::uint32_t, TrainingPass, bool, bool>, OperatorSum> m_sums;
    std::map<std::pair<SignatureId, SignatureId>, bool> m_shouldHaveCost; ///< By work and its launcher.
    OperatorTimes m_times;
};

} // namespace

OperatorTimes operatorTimesOf(const Trace& trace, const Progress& progress)
{
    return hasOperators(trace) ? OperatorSummer(trace).sum(progress) : OperatorTimes();
}

void forEachLaunched(const Trace& trace, TimeRange range, OperatorTracker& tracker, const VisitLaunched& visit,
                     const Progress& progress)
{
    CallFinder calls(trace.whole());
    const TimeRange whole = trace.range();
    EventCursor cursor(trace.whole(), tracksOfKinds(trace, {TrackKind::Stream}), range);
    for (std::uint64_t done = 0; const Event* work = cursor.next(); ++done) {
        if (progress && done % 4096 == 0)
            progress(std::clamp(
                static_cast<double>(work->start - whole.start) / static_cast<double>(whole.duration() + 1), 0.0, 1.0));
        if (work->start < range.start || !isWork(trace.signature(work->signature).kind))
            continue;
        const Event* call = calls.callOf(*work);
        visit(*work, tracker.launcherOf(*work, call).get(), call);
    }
}

} // namespace warpline
