#include "core/analysis/findings/Evidence.h"
#include "core/model/Units.h"

#include <fmt/format.h>

namespace warpline {

void findLaunchBound(const Evidence& evidence, std::vector<Finding>& found)
{
    // A few late launches are no stretch that a graph would cure.
    constexpr std::uint64_t fewestGaps = 20;
    const Tally gaps = evidence.gapsOf(GapCause::LaunchBound);
    if (gaps.count < fewestGaps)
        return;
    KernelLaunches all;
    for (const KernelLaunches& kernel : evidence.trace.idleIndex().kernels) {
        all.count += kernel.count;
        all.shorterThanCost += kernel.shorterThanCost;
    }
    const std::string shorter =
        all.shorterThanCost == 0
            ? ""
            : fmt::format(" {} of the trace's {} are shorter than their own launch call.",
                          formatCount(all.shorterThanCost), formatCount(all.count, "kernel", "kernels"));
    found.push_back({"launch-bound", "The GPU finishes work faster than the CPU launches it", gaps.time,
                     fmt::format("It waited for the next launch {} times.{}", formatCount(gaps.count), shorter),
                     fmt::format("{} gaps × {}. A few µs of each are the profiler's.", formatCount(gaps.count),
                                 formatDuration(gaps.mean())),
                     "Launch fewer, larger kernels: fuse them, use larger batches, or replay the sequence as a CUDA "
                     "graph (in PyTorch, torch.compile with mode=\"reduce-overhead\").",
                     gaps.longest});
}

} // namespace warpline
