#include "core/analysis/bandwidth/SweepRuns.h"

#include "core/analysis/kernel/Choosing.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/store/EventCursor.h"

#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace warpline {
namespace {

constexpr const char* l2BytesMetric = "l2_bytes_from_sms";

/// A kernel's first launch pays for cold caches, and is left out unless it is the only one.
void forEachWarmLaunch(const Trace& run, const std::function<void(const Event&)>& visit)
{
    for (TrackId id = 0; id < run.tracks().size(); ++id) {
        if (run.tracks()[id].track.kind != TrackKind::KernelName)
            continue;
        EventCursor cursor(run, std::array{id});
        if (run.tracks()[id].count > 1)
            cursor.next();
        while (const Event* launch = cursor.next())
            visit(*launch);
    }
}

std::map<std::string_view, Spread> warmTimesOf(const Trace& run)
{
    std::map<std::string_view, Spread> times;
    forEachWarmLaunch(run, [&](const Event& launch) {
        times[run.nameOf(launch)].add(Spread::of(static_cast<double>(launch.duration())));
    });
    return times;
}

/// Launches of a kernel with one grid and times in one octave are taken to move the same bytes.
using LaunchSort = std::pair<std::uint64_t, int>;

LaunchSort sortOf(const Trace& run, const Event& launch)
{
    return {run.signature(launch.signature).launch.grid.volume(),
            std::bit_width(static_cast<std::uint64_t>(launch.duration()))};
}

struct LikeLaunches {
    Spread time;
    Spread dramBytes;
    Spread l2Bytes;
    std::vector<Event> typical;

    double totalTime() const { return time.mean * static_cast<double>(time.count); }
};

using SortsByKernel = std::map<std::string_view, std::map<LaunchSort, LikeLaunches>>;

SortsByKernel sortedLaunchesOf(const Trace& run)
{
    SortsByKernel kernels;
    forEachWarmLaunch(run, [&](const Event& launch) {
        kernels[run.nameOf(launch)][sortOf(run, launch)].time.add(Spread::of(static_cast<double>(launch.duration())));
    });
    return kernels;
}

/// Of all launches. Those of a sort that was not counted are taken to have the rate of the others.
std::optional<double> meanBytesOf(const std::map<LaunchSort, LikeLaunches>& sorts, Spread LikeLaunches::* bytes)
{
    Spread time;
    double countedBytes = 0;
    double countedTime = 0;
    for (const auto& [sort, like] : sorts) {
        time.add(like.time);
        countedBytes += (like.*bytes).mean * static_cast<double>(like.time.count);
        countedTime += (like.*bytes).count > 0 ? like.totalTime() : 0;
    }
    return countedTime > 0 ? std::optional(std::round(countedBytes / countedTime * time.mean)) : std::nullopt;
}

} // namespace

void addRun(Sweep& sweep, SweepStep& step, const Trace& run)
{
    const Catalog& catalog = run.catalog();
    step.wall.add(Spread::of(static_cast<double>(catalog.run.endUnixNs - catalog.run.originUnixNs)));
    for (const auto& [name, time] : warmTimesOf(run))
        step.kernel(std::string(name)).time.add(time);
    for (const Gpu& gpu : uniteDevices(catalog)) {
        if (sweep.device.empty() && !gpu.streams.empty()) {
            sweep.device = gpu.device.name;
            sweep.peakBytesPerSecond = gpu.device.memoryBytesPerSecond;
            sweep.l2Bytes = gpu.device.l2Bytes;
        }
    }
}

std::vector<Event> typicalLaunches(const Trace& run)
{
    constexpr std::size_t perSort = 2;
    constexpr std::size_t mostSorts = 6;
    SortsByKernel kernels = sortedLaunchesOf(run);
    forEachWarmLaunch(run, [&](const Event& launch) {
        if (!obstacleTo(run, launch).empty())
            return;
        LikeLaunches& like = kernels[run.nameOf(launch)][sortOf(run, launch)];
        like.typical.push_back(launch);
        std::ranges::sort(like.typical, {}, [&](const Event& each) {
            return std::abs(static_cast<double>(each.duration()) - like.time.mean);
        });
        like.typical.resize(std::min(like.typical.size(), perSort));
    });
    std::vector<Event> launches;
    for (const auto& [name, sorts] : kernels) {
        std::vector<const LikeLaunches*> costliest;
        for (const auto& [sort, like] : sorts)
            costliest.push_back(&like);
        std::ranges::stable_sort(costliest, std::greater(), &LikeLaunches::totalTime);
        for (const LikeLaunches* like : std::span(costliest).first(std::min(costliest.size(), mostSorts)))
            launches.insert(launches.end(), like->typical.begin(), like->typical.end());
    }
    std::ranges::sort(launches, comesBefore);
    return launches;
}

std::vector<Formula> trafficMetrics()
{
    constexpr double sectorBytes = 32;
    return {*formulaNamed("dram_read_bytes"),
            *formulaNamed("dram_write_bytes"),
            {{l2BytesMetric, MetricUnit::Bytes}, {{sectorBytes, {"lts__t_sectors_srcunit_tex.sum"}}}}};
}

void addCountedBytes(SweepStep& step, const Trace& run)
{
    SortsByKernel kernels = sortedLaunchesOf(run);
    for (const Event& launch : measuredLaunches(run)) {
        LikeLaunches& like = kernels[run.nameOf(launch)][sortOf(run, launch)];
        std::optional<double> dram;
        for (const Reading& reading : run.measurementOf(launch)->readings) {
            if (!std::isfinite(reading.value))
                continue;
            if (run.catalog().metrics[reading.metric].name == l2BytesMetric)
                like.l2Bytes.add(Spread::of(reading.value));
            else
                dram = dram.value_or(0) + reading.value;
        }
        if (dram)
            like.dramBytes.add(Spread::of(*dram));
    }
    for (const auto& [name, sorts] : kernels) {
        SweptKernel& kernel = step.kernel(std::string(name));
        if (const std::optional<double> bytes = meanBytesOf(sorts, &LikeLaunches::dramBytes))
            kernel = {kernel.name, kernel.time, ByteSource::Counters, *bytes,
                      meanBytesOf(sorts, &LikeLaunches::l2Bytes).value_or(0)};
    }
}

} // namespace warpline
