#include "core/analysis/Scope.h"
#include "core/analysis/findings/Evidence.h"
#include "core/analysis/gaps/Gaps.h"
#include "core/model/CallRole.h"
#include "core/model/Units.h"

#include <fmt/format.h>

namespace warpline {

void findAllocationInLoop(const Evidence& evidence, std::vector<Finding>& found)
{
    constexpr std::uint64_t fewestTurns = 3;
    const Trace& trace = evidence.trace;
    const Tally gaps = evidence.gapsOf(GapCause::Allocation);
    if (gaps.time < evidence.threshold)
        return;
    // Without releases between the kernels, memory only grows, as a caching allocator's does while it warms up. And a
    // loop's time is not mostly one gap, as that of a library's start is.
    const auto isFree = [](const std::string& name) { return roleOfCall(name) == CallRole::Free; };
    const std::uint64_t frees = EventSet(trace, {Topic::Calls, isFree, evidence.computing}, evidence.progress).count();
    const bool isLoop = !evidence.isStartUp && gaps.count >= fewestTurns && frees >= fewestTurns &&
                        frees >= gaps.count / 2 && gaps.longest.duration() <= gaps.time / 2;
    const std::string site = culpritSiteOf(trace, trace.signature(gaps.longest.signature));
    found.push_back(
        {isLoop ? "allocation-in-loop" : "allocation",
         isLoop ? "Memory is allocated and freed in a loop" : "The GPU waits while memory is allocated", gaps.time,
         fmt::format("It stood idle {} while the CPU allocated or freed memory, longest in {}{}.", howOften(gaps.count),
                     culpritOf(trace, gaps.longest), atCallSite(site)),
         fmt::format("{} × {}.", formatCount(gaps.count, "gap", "gaps"), formatDuration(gaps.mean())),
         isLoop ? "Allocate once and reuse the memory, or use cudaMallocAsync and cudaFreeAsync, which keep a pool and "
                  "do not wait for the GPU."
                : "Allocate before the work begins, or while the GPU has work queued. If this is a framework warming "
                  "up, it matters only in short runs.",
         gaps.longest, site});
}

} // namespace warpline
