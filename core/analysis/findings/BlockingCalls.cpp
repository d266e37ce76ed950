#include "core/analysis/findings/Evidence.h"
#include "core/model/CallRole.h"
#include "core/model/CallStack.h"

#include <map>

namespace warpline {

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
        found.push_back({fault::BlockingCall{gaps, copies},
                         static_cast<Time>(std::min<std::uint64_t>(gaps.amount, timeLimit)), gaps.longest,
                         (copies ? std::to_string(direction) : name) + " " + site});
    }
}

} // namespace warpline
