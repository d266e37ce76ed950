#include "core/derive/Passes.h"

#include "core/base/Units.h"
#include "core/derive/Communication.h"
#include "core/derive/FlameCharts.h"
#include "core/derive/LaunchCosts.h"
#include "core/derive/MemoryInUse.h"
#include "core/derive/PassRunner.h"
#include "core/derive/Projection.h"
#include "core/derive/QueueDepth.h"
#include "core/derive/gaps/GapPass.h"
#include "core/derive/steps/Loops.h"
#include "core/derive/steps/StepPass.h"
#include "core/store/Compaction.h"
#include "core/store/TraceParts.h"

#include <fmt/format.h>

namespace warpline {
namespace {

using PassKinds = std::vector<const PassKind*>;

const PassKinds& passKinds()
{
    static const PassKinds all{&gapPass,          &queueDepthPass, &launchCostPass,      &memoryInUsePass,
                               &stepPass,         &flameChartPass, &rangeProjectionPass, &operatorProjectionPass,
                               &communicationPass};
    return all;
}

Derivation derivationOf(PassKinds kinds, TimeRange scope = TimeRange::all(), StepChoice choice = {})
{
    return [wanted = std::move(kinds), scope, steps = std::move(choice)](const Trace& trace, Time shift,
                                                                         const auto& begin, const Progress& progress) {
        PassRunner runner(trace, shift, scope, steps);
        for (const PassKind* kind : wanted)
            runner.add(*kind, begin(kind->id, kind->version));
        runner.run(progress);
    };
}

bool hasResultOf(const Trace& trace, const PassKind& kind)
{
    const StoredPass* stored = trace.pass(kind.id);
    if (!stored || stored->version != kind.version)
        return false;
    try {
        if (kind.check)
            kind.check(trace);
        return true;
    } catch (const DamagedData&) {
        return false;
    }
}

} // namespace

Derivation allPasses()
{
    return derivationOf(passKinds());
}

std::shared_ptr<const Trace> withAllPasses(std::shared_ptr<const Trace> trace, const Progress& progress)
{
    PassKinds missing;
    std::vector<std::shared_ptr<const StoredPass>> passes;
    for (const PassKind* kind : passKinds()) {
        if (hasResultOf(*trace, *kind))
            passes.push_back(*std::ranges::find(trace->parts().passes, kind->id, &StoredPass::id));
        else
            missing.push_back(kind);
    }
    if (missing.empty() && passes.size() == trace->parts().passes.size())
        return trace;
    std::ranges::move(runPasses(*trace, derivationOf(missing), progress), std::back_inserter(passes));
    TraceParts parts = trace->parts();
    parts.passes = std::move(passes);
    return std::make_shared<const Trace>(std::move(parts));
}

std::shared_ptr<const Trace> withLatestGapsAndSteps(const Trace& live, std::uint64_t events)
{
    TraceParts latest = live.parts();
    auto first = latest.segments.end();
    for (std::uint64_t taken = 0;
         first != latest.segments.begin() && (taken == 0 || taken + first[-1]->eventCount <= events);)
        taken += (*--first)->eventCount;
    latest.segments.erase(latest.segments.begin(), first);
    TraceParts parts = live.parts();
    parts.passes = runPasses(Trace(std::move(latest)), derivationOf({&gapPass, &stepPass}), {});
    return std::make_shared<const Trace>(std::move(parts));
}

std::shared_ptr<const Trace> withSteps(std::shared_ptr<const Trace> trace, const StepChoice& choice,
                                       const Progress& progress)
{
    if (choice == StepChoice())
        return trace;
    TraceParts parts = trace->parts();
    std::erase_if(parts.passes, [](const auto& pass) { return pass->id == stepPassId; });
    std::ranges::move(runPasses(*trace, derivationOf({&stepPass}, TimeRange::all(), choice), progress),
                      std::back_inserter(parts.passes));
    trace = std::make_shared<const Trace>(std::move(parts));
    if (!choice.range.empty() && loopsOf(*trace).empty())
        throw Error(fmt::format(
            "no GPU work was launched in a range called '{}'; `warpline report nvtx` lists the ranges", choice.range));
    return trace;
}

bool isLaterPass(PassId id, std::uint32_t version)
{
    return std::ranges::none_of(passKinds(),
                                [&](const PassKind* kind) { return kind->id == id && kind->version >= version; });
}

std::shared_ptr<const Trace> excerptOf(std::shared_ptr<const Trace> trace, TimeRange range, const Progress& progress)
{
    if (range == TimeRange::all())
        return trace;
    if (!trace->catalog().sweeps.empty())
        throw Error("a sweep has no timeline, so --from and --to do not apply");
    if (range.start >= range.end)
        throw Error("--from must be before --to");
    if (!range.touches(trace->extent()))
        throw Error(fmt::format("--from and --to leave nothing of the trace, which runs from {} to {}",
                                formatMoment(trace->extent().start), formatMoment(trace->extent().end)));
    TraceParts parts = trace->parts();
    parts.segments = {compactPiece(*trace, 0, {}, progress, range)};
    parts.passes = runPasses(*trace, derivationOf(passKinds(), range), progress);
    parts.whole = std::move(trace);
    parts.scope = range;
    return std::make_shared<const Trace>(std::move(parts));
}

} // namespace warpline
