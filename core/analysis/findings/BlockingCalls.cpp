#include "core/analysis/findings/Evidence.h"
#include "core/analysis/gaps/Gaps.h"
#include "core/model/CallRole.h"
#include "core/model/CallStack.h"

#include <map>

namespace warpline {
namespace {

void addOperator(const Trace& trace, fault::BlockingCall& facts)
{
    const GapStory story = explainBar(trace, facts.gaps.longest).story;
    OperatorTracker::Call call = story.blocker ? operatorOf(trace, story.blocker->call) : nullptr;
    if (!call)
        return;
    while (call->parent && call->parent->stack == call->stack &&
           trace.nameOf(call->parent->event).starts_with("aten::"))
        call = call->parent;
    const std::string& name = trace.nameOf(call->event);
    facts.operatorStack = call->stack;
    if (name.starts_with("aten::") &&
        !isAnyOf(name, {"aten::item", "aten::_local_scalar_dense", "aten::to", "aten::_to_copy", "aten::copy_"}))
        facts.hiddenIn = trace.signature(call->event.signature).name;
}

} // namespace

void findBlockingCalls(const Evidence& evidence, std::vector<Fault>& found)
{
    const Trace& trace = evidence.trace;
    struct Waits {
        Tally gaps;
        std::uint64_t beforeOwn = 0;
    };
    std::map<std::tuple<std::string, std::string, std::uint32_t>, Waits> calls;
    for (const GapSpot& spot : evidence.spots) {
        const Signature& signature = spot.signature;
        if (spot.avoidable == 0)
            continue;
        Waits& waits =
            calls[{trace.text(signature.resultName), callSiteOf(trace.frames(signature.stack)), signature.cause}];
        waits.gaps.add(spot);
        waits.beforeOwn += signature.has(Flag::BeforeOwnCopy) ? spot.count : 0;
    }
    for (const auto& [key, waits] : calls) {
        const auto& [name, site, direction] = key;
        const bool copies = isCopy(roleOfCall(name));
        // A blocking copy often has a gap on either side, which are one wait.
        Tally gaps = waits.gaps;
        gaps.count = copies ? std::max(waits.beforeOwn, gaps.count - waits.beforeOwn) : gaps.count;
        if (!evidence.recurs(gaps))
            continue;
        fault::BlockingCall facts{gaps, copies};
        const auto saving = static_cast<Time>(std::min<std::uint64_t>(gaps.amount, timeLimit));
        if (saving >= evidence.threshold() && hasOperators(trace))
            addOperator(trace, facts);
        found.push_back({facts, saving, gaps.longest, (copies ? std::to_string(direction) : name) + " " + site});
    }
}

} // namespace warpline
