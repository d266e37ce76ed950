// Advice on the slow step or the standstill that a triggered trace has caught.

#include "core/base/Units.h"
#include "core/present/Summary.h"
#include "core/present/findings/Advice.h"
#include "core/present/host/HostWords.h"

#include <fmt/format.h>

namespace warpline {

Advice adviceOn(const Case& found, const fault::Stalled& facts)
{
    const Trace& trace = found.trace;
    const Trigger& trigger = trace.catalog().run.trigger;
    const std::string length = formatDuration(facts.range.duration());
    Advice advice{
        .kind = facts.isSlowStep ? "slow-step" : "stall",
        .title = facts.isSlowStep ? fmt::format("A step took {} instead of {}", length, formatDuration(trigger.usual))
                                  : "The GPU finished no work for " + length,
        .evidence = fmt::format("This trace was saved because {}. The {} began at {}.", describeTrigger(trigger),
                                facts.isSlowStep ? "step" : "standstill", formatMoment(facts.range.start)),
        .arithmetic = "None is worked out, since the trace does not tell how often that happens.",
        .remedy = facts.isSlowStep
                      ? "`warpline report steps` says what that step has more of than a usual one."
                      : "`warpline report host` says where the threads were. If they wait for other ranks, "
                        "open the traces of all ranks together."};
    if (const std::optional<HostBlame>& blame = facts.blame) {
        advice.evidence += fmt::format(" For {} of it, thread {} was {}.",
                                       formatPercent(percentOf(blame->time, facts.recorded.duration()).value_or(0)),
                                       trace.trackOf(blame->sample).thread, blameWords(trace, *blame));
        advice.host = blameCells(trace, {&*blame, 1});
        if (blame->site != 0) {
            advice.title += ", in " + siteWords(trace, blame->site);
            advice.callSite = lineOrLibraryOf(trace, blame->site);
        }
    }
    return advice;
}

} // namespace warpline
