#include "core/analysis/bandwidth/SweepRuns.h"

#include "core/analysis/kernel/Choosing.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/store/EventCursor.h"

#include <array>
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
    constexpr std::size_t perKernel = 2;
    const std::map<std::string_view, Spread> times = warmTimesOf(run);
    std::map<std::string_view, std::vector<Event>> nearest;
    forEachWarmLaunch(run, [&](const Event& launch) {
        if (!obstacleTo(run, launch).empty())
            return;
        const double mean = times.at(run.nameOf(launch)).mean;
        std::vector<Event>& kept = nearest[run.nameOf(launch)];
        kept.push_back(launch);
        std::ranges::sort(kept, {},
                          [&](const Event& each) { return std::abs(static_cast<double>(each.duration()) - mean); });
        kept.resize(std::min(kept.size(), perKernel));
    });
    std::vector<Event> launches;
    for (const auto& [name, kept] : nearest)
        launches.insert(launches.end(), kept.begin(), kept.end());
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
    std::map<std::string, std::pair<Spread, Spread>> counted;
    for (const Event& launch : measuredLaunches(run)) {
        std::optional<double> dram;
        for (const Reading& reading : run.measurementOf(launch)->readings) {
            if (!std::isfinite(reading.value))
                continue;
            if (run.catalog().metrics[reading.metric].name == l2BytesMetric)
                counted[run.nameOf(launch)].second.add(Spread::of(reading.value));
            else
                dram = dram.value_or(0) + reading.value;
        }
        if (dram)
            counted[run.nameOf(launch)].first.add(Spread::of(*dram));
    }
    for (const auto& [name, bytes] : counted) {
        SweptKernel& kernel = step.kernel(name);
        if (bytes.first.count > 0)
            kernel = {name, kernel.time, ByteSource::Counters, std::round(bytes.first.mean),
                      std::round(bytes.second.mean)};
    }
}

} // namespace warpline
