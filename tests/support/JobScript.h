#pragma once

#include "core/model/Collectives.h"
#include "tests/support/Script.h"

#include <filesystem>

namespace warpline::test {

/// Makes up a data-parallel job. In each step a rank runs host code, and then for each bucket some kernels and an
/// all-reduce, which ends on all ranks within 2 µs. Its times are in microseconds.
struct JobScript {
    struct Doing {
        Time hostCode = 0;
        std::uint32_t kernels = 4; ///< For each bucket.
        Time kernelTime = 500;
        Time queued = 0; ///< How long its first kernel waits for the GPU.
    };

    static constexpr std::uint64_t bytes = 8 << 20;
    static constexpr Time start = 50'000;

    std::uint32_t ranks = 4;
    std::uint32_t ranksOnHost = 1;
    std::uint32_t steps = 12;
    std::uint32_t buckets = 1;
    Time transfer = 400;
    std::function<Doing(std::uint32_t rank, std::uint32_t step)> doing = [](auto, auto) { return Doing(); };
    /// By how many nanoseconds a host's clock is ahead at a time.
    std::function<Time(std::uint32_t host, Time time)> ahead = [](auto, auto) { return 0; };
    bool isDescribed = true; ///< Otherwise only the kernels' names tell of collectives.
    std::function<void(std::uint32_t rank, Script& script, Time end)> finish;

    static Time arrivalAfter(const Doing& own, std::uint32_t bucket)
    {
        return (bucket == 0 ? own.hostCode : 0) + 10 + own.queued + (own.kernels * own.kernelTime);
    }

    /// Of each all-reduce.
    std::vector<Time> ends() const
    {
        std::vector<Time> all;
        for (std::uint32_t index = 0; index < steps * buckets; ++index) {
            Time longest = 0;
            for (std::uint32_t rank = 0; rank < ranks; ++rank)
                longest = std::max(longest, arrivalAfter(doing(rank, index / buckets), index % buckets));
            all.push_back((all.empty() ? start : all.back()) + longest + transfer);
        }
        return all;
    }

    void saveRank(const std::string& folder, std::uint32_t rank, std::span<const Time> allEnds) const
    {
        Script script;
        const std::uint32_t host = rank / ranksOnHost;
        script.catalog().processes[0].host = "node" + std::to_string(host);
        script.catalog().processes[0].rank = std::to_string(rank);
        script.catalog().devices[0].uuid = "GPU-" + std::to_string(rank);
        script.catalog().links = {{.kind = LinkKind::NvLink, .bytesPerSecond = 450'000'000'000}};
        const auto at = [&](Time from, Time to) {
            return TimeRange{(from * microsecond) + ahead(host, from), (to * microsecond) + ahead(host, to)};
        };
        std::uint64_t correlation = 0;
        Time now = start;
        for (std::uint32_t index = 0; index < allEnds.size(); ++index) {
            const Doing own = doing(rank, index / buckets);
            if (const TimeRange code = at(now, now + own.hostCode); index % buckets == 0 && own.hostCode > 0) {
                script.sample(ThreadState::Running, {"main", "augment"}, code.start / microsecond,
                              code.end / microsecond);
                now += own.hostCode;
            }
            const Time first = now + 10 + own.queued;
            for (std::uint32_t kernel = 0; kernel <= own.kernels; ++kernel, now += 5) {
                script.call("cudaLaunchKernel", at(now + 3, now + 7), ++correlation);
                if (const Time begin = first + (kernel * own.kernelTime); kernel < own.kernels)
                    script.kernel("layer" + std::to_string(((index % buckets) * 50) + kernel),
                                  at(begin, begin + own.kernelTime), correlation);
            }
            const Time end = allEnds[index] - ((rank + index) % 3);
            addAllReduce(script, rank, at(first + (own.kernels * own.kernelTime), end), correlation);
            script.call("cudaStreamSynchronize", at(now + 3, allEnds[index]), ++correlation);
            now = allEnds[index];
        }
        if (finish)
            finish(rank, script, now);
        script.save(folder + "/rank" + std::to_string(rank) + ".wlt");
    }

    void addAllReduce(Script& script, std::uint32_t rank, TimeRange range, std::uint64_t correlation,
                      bool hasEnded = true) const
    {
        const CollectiveFacts facts{CollectiveKind::AllReduce, "all", ranks, rank, std::nullopt, bytes};
        Track track = Script::stream(Script::defaultStream);
        track.kind = hasEnded ? track.kind : TrackKind::Unfinished;
        script.add(track,
                   {.kind = hasEnded ? EventKind::Kernel : EventKind::UnfinishedWork,
                    .arguments = isDescribed ? script.builder().dictionary().intern(argumentsOf(facts)) : 0},
                   "ncclDevKernel_AllReduce_Sum_f32_RING_LL", range, {.correlation = correlation});
    }

    /// Returns the folder.
    std::string save(const std::string& folder) const
    {
        std::filesystem::create_directories(folder);
        const std::vector<Time> all = ends();
        for (std::uint32_t rank = 0; rank < ranks; ++rank)
            saveRank(folder, rank, all);
        return folder;
    }
};

} // namespace warpline::test
