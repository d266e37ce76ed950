#include "core/analysis/findings/Evidence.h"
#include "core/analysis/gaps/Gaps.h"
#include "core/model/CallRole.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

#include <map>

namespace warpline {
namespace {

/// No longer than a sentence can bear.
std::string_view gistOf(std::string_view name)
{
    constexpr std::size_t longestGist = 100;
    return withoutCounters(name).substr(0, longestGist);
}

/// The culprit that accounts for most of the gaps of a cause.
Tally worstCulprit(const Evidence& evidence, GapCause cause)
{
    std::map<std::string_view, Tally> culprits;
    for (const GapSpot& spot : evidence.spots) {
        if (causeOf(spot.signature) == cause)
            culprits[gistOf(evidence.trace.text(spot.signature.name))].add(spot);
    }
    return std::ranges::max_element(culprits, {}, [](const auto& each) { return each.second.time; })->second;
}

/// A marked step can begin long before the trace's first work, where there is no gap. Empty if it does not.
TimeRange leadInOf(const Evidence& evidence)
{
    const Loop* loop = evidence.phases.loop;
    if (evidence.steps() == 0 || loop->mark == 0 || evidence.trace.gpuOf(loop->typical.stream) != &evidence.gpu)
        return {};
    const TimeRange lead{evidence.phases.steady.front().start, evidence.trace.busyOf(evidence.gpu)->range.start};
    return lead.duration() < millisecond ? TimeRange() : lead;
}

/// The innermost range or operator of the loop's process that covers half of `lead`.
std::optional<Event> rangeOverLeadIn(const Evidence& evidence, TimeRange lead)
{
    const Trace& trace = evidence.trace;
    const std::vector<TrackId> tracks =
        tracksOfKinds(trace, {TrackKind::Nvtx, TrackKind::Operators}, evidence.phases.loop->process);
    const Time middle = lead.start + (lead.duration() / 2);
    std::optional<Event> innermost;
    for (EventCursor cursor(trace, tracks, {middle, middle}); const Event* range = cursor.next();) {
        if (range->range().within(lead).duration() >= lead.duration() / 2 &&
            (!innermost || range->duration() <= innermost->duration()))
            innermost = *range;
    }
    return innermost;
}

/// False if the samples name nothing that is worth a finding.
bool findHostFunctions(const Evidence& evidence, std::vector<Fault>& found)
{
    const Tally& gaps = evidence.hostGaps;
    const Time counted = evidence.hostWork.counted();
    // With fewer samples than this, any function could come first by chance.
    const Time fewest = 4 * evidence.trace.catalog().run.hostInterval;
    if (evidence.hostWork.sampled() < gaps.time / 2 || counted <= fewest || leadInOf(evidence).duration() > gaps.time)
        return false;
    HostStacks stacks(evidence.trace);
    const std::size_t before = found.size();
    for (const HostBlame& blame : evidence.hostWork.blame(evidence.trace, stacks)) {
        const auto saving = static_cast<Time>(static_cast<double>(gaps.time) * static_cast<double>(blame.time) /
                                              static_cast<double>(counted));
        if (saving >= evidence.threshold())
            found.push_back({fault::HostFunction{blame, gaps}, saving, blame.gap,
                             (blame.site == 0 ? "" : stacks.frameOf(blame.site).function) + " " +
                                 std::string(wordsOf(blame.state).key)});
    }
    return found.size() > before;
}

void findHostCode(const Evidence& evidence, std::vector<Fault>& found)
{
    if (findHostFunctions(evidence, found))
        return;
    Tally gaps = evidence.gapsOf(GapCause::HostCode);
    Tally worst = gaps.count > 0 ? worstCulprit(evidence, GapCause::HostCode) : Tally();
    const TimeRange lead = leadInOf(evidence);
    if (const std::optional<Event> range = lead.duration() > 0 ? rangeOverLeadIn(evidence, lead) : std::nullopt) {
        gaps.add(1, lead.duration(), 0, *range);
        if (const Time time = range->range().within(lead).duration(); time > worst.time)
            worst = {1, time, 0, *range};
    }
    if (gaps.count > 0)
        found.push_back({fault::HostCode{gaps, std::string(gistOf(evidence.trace.nameOf(worst.longest))), worst.time},
                         gaps.time, worst.longest});
}

} // namespace

void findSlowHostWork(const Evidence& evidence, std::vector<Fault>& found)
{
    const Trace& trace = evidence.trace;
    findHostCode(evidence, found);
    if (const Tally gaps = evidence.gapsOf(GapCause::Driver); gaps.count > 0) {
        const Tally worst = worstCulprit(evidence, GapCause::Driver);
        const CallRole role = roleOfCall(trace.nameOf(worst.longest));
        found.push_back(
            {fault::SlowCalls{gaps, worst.time, isSynchronize(role) || isCopy(role)}, gaps.time, worst.longest});
    }
    if (const Tally gaps = evidence.gapsOf(GapCause::Profiler); gaps.count > 0 && evidence.phase != Phase::StartUp)
        found.push_back({fault::ProfilerCost{gaps}, gaps.time, gaps.longest});
}

void findFirstUse(const Evidence& evidence, std::vector<Fault>& found)
{
    if (const Tally gaps = evidence.gapsOf(GapCause::ModuleLoad); gaps.count > 0)
        found.push_back({fault::ModuleLoad{gaps}, gaps.time, gaps.longest});
}

} // namespace warpline
