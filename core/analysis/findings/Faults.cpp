#include "core/analysis/findings/Faults.h"

#include "core/analysis/findings/Gathering.h"
#include "core/analysis/findings/Predictions.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/analysis/run/Coverage.h"
#include "core/model/Collectives.h"
#include "core/model/Names.h"
#include "core/query/Queries.h"

#include <ranges>

namespace warpline {
namespace {

/// What a finder's rule rests on, or where it applies.
struct Rule {
    Finder find = nullptr;
    bool readsGaps = false; ///< Missing work looks like idle time, and so misleads it.
    bool servesStartUp = false;
};

constexpr std::array rules{Rule{findBlockingCalls, true},
                           Rule{findLaunchBound, true, true},
                           Rule{findAllocationInLoop, true, true},
                           Rule{findSlowHostWork, true, true},
                           Rule{findLateStarts, true},
                           Rule{findFirstUse, true, true},
                           Rule{findSlowCopies, true, true},
                           Rule{findPaging, false, true},
                           Rule{findKernelFaults},
                           Rule{findSmallGrids},
                           Rule{findTellingKernels},
                           Rule{findSlowProducts},
                           Rule{findUnfusedElementwise},
                           Rule{findThrottling},
                           Rule{findDefaultStream}};

/// Most of it is one gap, in a program that has a loop to tell habits from.
bool isOneOff(const Evidence& evidence, const Fault& found)
{
    constexpr std::uint64_t fewestSteps = 3;
    return evidence.phase != Phase::StartUp && evidence.phases.steps >= fewestSteps &&
           evidence.trace.signature(found.example.signature).kind == EventKind::Gap &&
           !std::holds_alternative<fault::BlockingCall>(found.facts) && found.example.duration() > found.saving / 2;
}

/// While another GPU of the process works, this one's gaps need not lengthen the step. A wait for that GPU is told all
/// the same, as its remedy is to have both work at once.
bool needsAllGpusIdle(const Evidence& evidence, const Fault& found)
{
    return evidence.trace.signature(found.example.signature).kind == EventKind::Gap &&
           !std::holds_alternative<fault::SlowCalls>(found.facts);
}

bool isNegligible(const Evidence& evidence)
{
    return evidence.phase == Phase::Rest &&
           evidence.length() < std::min(millisecond, evidence.trace.range().duration() / 100);
}

/// Where the same data goes back and forth, the remedy is not to copy it, and then nothing is left to block.
void dropWaitsForRoundTrips(std::vector<Fault>& found)
{
    const bool hasRoundTrips = std::ranges::any_of(found, [](const Fault& each) {
        const auto* copies = std::get_if<fault::CopyBound>(&each.facts);
        return copies && copies->isRoundTrip;
    });
    std::erase_if(found, [&](const Fault& each) {
        return hasRoundTrips && std::holds_alternative<fault::BlockingCall>(each.facts) &&
               each.example.blockingBytes() >= HostCopies::smallSize;
    });
}

void judge(const Evidence& evidence, Faults& faults)
{
    if (isNegligible(evidence))
        return;
    std::vector<Fault> found;
    for (const Rule& rule : rules) {
        if ((rule.servesStartUp || evidence.phase != Phase::StartUp) && !(rule.readsGaps && faults.lacksRecords))
            rule.find(evidence, found);
    }
    dropWaitsForRoundTrips(found);
    const Time threshold = evidence.threshold();
    for (Fault& each : found) {
        each.gpu = evidence.gpu.id;
        each.phase = evidence.phase;
        if (isOneOff(evidence, each)) {
            // After the loop, it is the program's output or its check of the result.
            if (each.example.end > evidence.phases.steady.back().end ||
                each.saving < evidence.phases.time / 100 * Faults::restBarPercent)
                continue;
            each.phase = Phase::Rest;
        } else if (evidence.phase == Phase::Loop) {
            each.steps = evidence.steps();
            each.stepsTime = evidence.length();
            each.saving = std::min(
                {each.saving, each.stepsTime, needsAllGpusIdle(evidence, each) ? evidence.phases.idle : timeLimit});
        }
        if (each.saving >= threshold)
            faults.all.push_back(std::move(each));
    }
}

/// Launches that are laid end to end have no steps.
void dropStepsWithoutTimeline(const Trace& trace, std::vector<Fault>& found)
{
    if (trace.catalog().run.lacksTimeline)
        std::ranges::for_each(found, [](Fault& each) { each.steps = 0; });
}

SteadyState steadyStateOf(const Evidence& evidence)
{
    constexpr std::size_t mostNamed = 3;
    SteadyState steady{evidence.steps(), evidence.length(), std::min(evidence.busy, evidence.length()),
                       evidence.phases.oneOffSteps};
    steady.isNegligible = isNegligible(evidence);
    std::map<std::string_view, Time> byName;
    for (const Tally& kernel : evidence.kernels) {
        byName[bareName(evidence.trace.nameOf(kernel.longest))] += kernel.time;
        steady.communicating += communicates(evidence.trace.nameOf(kernel.longest)) ? kernel.time : 0;
        steady.kernelTime = saturatedSum(steady.kernelTime, kernel.time);
    }
    steady.costliest.assign(byName.begin(), byName.end());
    std::ranges::stable_sort(steady.costliest, std::greater(), [](const auto& each) { return each.second; });
    steady.costliest.resize(std::min(steady.costliest.size(), mostNamed));
    for (const auto& [name, time] : steady.costliest) {
        std::vector<Event> launches = measuredLaunches(evidence.trace.whole());
        std::erase_if(launches,
                      [&, bare = name](const Event& each) { return bareName(evidence.trace.nameOf(each)) != bare; });
        if (!launches.empty())
            steady.analysed.push_back(std::ranges::max(launches, {}, &Event::duration));
    }
    return steady;
}

auto rankOf(const Fault& found)
{
    const bool isFailure = std::holds_alternative<fault::FailedCalls>(found.facts);
    const auto share = [&](Time saving) {
        // A late rank's own faults cost about the same time, and it tells more.
        const double weight = std::holds_alternative<fault::LateRanks>(found.facts) ? 1.1 : 1;
        return weight * static_cast<double>(saving) / static_cast<double>(std::max<Time>(found.stepsTime, 1));
    };
    return std::tuple(
        !std::holds_alternative<fault::OutOfMemory>(found.facts),
        !std::holds_alternative<fault::StuckRanks>(found.facts), !std::holds_alternative<fault::Stalled>(found.facts),
        !isFailure, found.isStartUp(), found.isProfilers(), found.phase,
        -share(found.withOtherWaits ? *found.withOtherWaits * static_cast<Time>(found.steps) : found.likelySaving()),
        -share(found.likelySaving()));
}

/// GPUs work side by side, so one fault on several saves what it does on the worst, not the sum. And a fault of the
/// loop is told again of the rest only if it costs more there.
void dropRepeats(std::vector<Fault>& faults)
{
    std::map<std::tuple<std::size_t, bool, std::string>, std::pair<Phase, Time>> told;
    std::vector<Fault> kept;
    for (Fault& each : faults) {
        const auto [entry, isNew] = told.try_emplace({each.facts.index(), each.isStartUp(), each.subject});
        if (const auto [phase, saving] = entry->second; isNew || (phase != each.phase && each.saving > saving)) {
            entry->second = {each.phase, each.saving};
            kept.push_back(std::move(each));
        }
    }
    faults = std::move(kept);
}

void addPredictions(const Trace& trace, Faults& faults, const Progress& progress)
{
    constexpr std::ptrdiff_t mostTogether = 3;
    if (faults.lacksRecords)
        return;
    Predictor predictor(trace);
    for (Fault& each : faults.all) {
        if (const std::optional<Time> saving = predictor.savingOf({&each, 1}, progress))
            each.predicted = std::min(
                *saving, (std::holds_alternative<fault::LateRanks>(each.facts) ? each.saving : each.stepsTime) /
                             static_cast<Time>(each.steps));
    }
    const auto isWait = [](const Fault& each) {
        return each.predicted && std::holds_alternative<fault::BlockingCall>(each.facts);
    };
    std::vector<Fault> waits;
    std::ranges::copy_if(faults.all, std::back_inserter(waits), isWait);
    const std::optional<Time> ofWaits = waits.size() > 1 ? predictor.savingOf(waits, progress) : std::nullopt;
    for (Fault& each : faults.all)
        each.withOtherWaits = isWait(each) ? ofWaits : std::nullopt;
    std::ranges::stable_sort(faults.all, {}, rankOf);
    const auto end = std::ranges::find_if(faults.all, [](const Fault& each) { return !each.predicted; });
    faults.togetherCount = static_cast<std::size_t>(std::min(end - faults.all.begin(), mostTogether));
    if (faults.togetherCount > 1)
        faults.together = predictor.savingOf(std::span(faults.all).first(faults.togetherCount), progress);
}

void findIncidents(const Trace& trace, std::vector<Fault>& found, const Progress& progress)
{
    for (const TensorPeak& peak : ranOutOfMemory(trace) ? tensorPeaksOf(trace, progress) : std::vector<TensorPeak>()) {
        if (peak.isOutOfMemory)
            found.push_back({fault::OutOfMemory{peak}, 0, peak.event});
    }
    if (const std::optional<Stall> stall = stallOf(trace)) {
        const std::optional<HostBlame> blame = blameFor(trace, *stall);
        found.push_back({fault::Stalled{*stall, blame}, 0, blame ? blame->sample : workBefore(trace, *stall)});
    }
}

bool hasShapes(const Trace& trace)
{
    return std::ranges::any_of(trace.totals(EventKind::Operator),
                               [&](const Total& total) { return trace.signature(total.signature).arguments != 0; }) ||
           !tracksOfKinds(trace, {TrackKind::GraphNodes}).empty();
}

bool hasDroppedRecords(const Trace& trace)
{
    std::uint64_t dropped = 0;
    for (const Loss& loss : trace.catalog().losses)
        dropped += loss.kind == LossKind::Dropped ? loss.count : 0;
    return dropped > trace.whole().eventCount() / 100;
}

} // namespace

Faults faultsOf(const Trace& trace, const Progress& progress)
{
    Faults faults{.program = programOf(trace),
                  .lacksRecords = hasDroppedRecords(trace) || coverageOf(trace).lacksKernels()};
    const RunPhases phases(trace);
    const OperatorTimes operators =
        phases.main().loop && hasShapes(trace) ? operatorTimesOf(trace, progress) : OperatorTimes();
    std::map<std::uint32_t, SteadyState> steadyStates;
    for (const Gpu& gpu : trace.gpus()) {
        if (!trace.busyOf(gpu))
            continue;
        const double done = static_cast<double>(&gpu - trace.gpus().data()) / static_cast<double>(trace.gpus().size());
        const Progress onGpu = progress ? [&](double) { progress(done); } : Progress();
        for (Evidence& evidence : gatherEvidence(trace, gpu, faults.program, phases.of(gpu), onGpu)) {
            evidence.operators = &operators;
            judge(evidence, faults);
            if (evidence.phase == (evidence.phases.loop ? Phase::Loop : Phase::Rest))
                steadyStates[gpu.id] = steadyStateOf(evidence);
        }
    }
    findJobFaults(trace, faults.all, progress ? [&](double) { progress(1); } : Progress());
    findFailedCalls(trace, faults.all);
    findIncidents(trace, faults.all, progress);
    dropStepsWithoutTimeline(trace, faults.all);
    std::ranges::stable_sort(faults.all, {}, rankOf);
    dropRepeats(faults.all);
    addPredictions(trace, faults, progress);
    if (!faults.all.empty() && faults.all.front().gpu && !faults.all.front().isStartUp())
        faults.steady = steadyStates[faults.all.front().gpu.value_or(0)];
    else if (!steadyStates.empty())
        faults.steady = std::ranges::max(steadyStates | std::views::values, {}, &SteadyState::busy);
    return faults;
}

} // namespace warpline
