#include "core/analysis/bandwidth/Copies.h"

#include "core/analysis/Scope.h"
#include "core/model/Names.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <random>

namespace warpline {
namespace {

constexpr std::string_view noSizedCopies = "No copies with a size were recorded.";

/// An even sample of the copies in one bin of sizes.
struct SizeBin {
    static constexpr int perOctave = 4;
    static constexpr std::size_t mostKept = 1024;

    void add(const Event& copy, std::minstd_rand& random)
    {
        if (++count <= mostKept)
            kept.push_back(copy);
        else if (const std::uint64_t place = random() % count; place < mostKept)
            kept[place] = copy;
    }

    SizePoint point()
    {
        const auto rateOf = [](const Event& copy) { return SizePoint{.typical = copy}.rate(); };
        std::ranges::sort(kept, {}, [&](const Event& copy) { return std::pair(rateOf(copy), copy.start); });
        return {count, kept[kept.size() / 2], rateOf(kept[kept.size() / 10]),
                rateOf(kept[kept.size() - 1 - (kept.size() / 10)])};
    }

    std::uint64_t count = 0;
    std::vector<Event> kept;
};

std::string memoryOf(const Signature& copy)
{
    const auto direction = static_cast<CopyDirection>(copy.subtype);
    if (direction == CopyDirection::PeerToPeer)
        return "peer";
    for (const MemoryKind kind : {MemoryKind::Pageable, MemoryKind::Pinned, MemoryKind::Managed}) {
        if (copy.source == kind || copy.destination == kind)
            return std::string(nameOf(kind));
    }
    return direction >= CopyDirection::ArrayToArray && direction <= CopyDirection::DeviceToDevice ? "device"
                                                                                                  : "unknown";
}

/// Where GPUs differ, that of the fastest.
void findCeiling(const Catalog& catalog, CopySeries& series)
{
    const auto offer = [&](double bytesPerSecond, std::string link) {
        if (bytesPerSecond > series.ceiling) {
            series.ceiling = bytesPerSecond;
            series.link = std::move(link);
        }
    };
    const bool crossesToHost =
        series.direction >= CopyDirection::HostToDevice && series.direction <= CopyDirection::ArrayToHost;
    for (const Link& link : catalog.links) {
        const auto rate = static_cast<double>(link.bytesPerSecond);
        if (link.kind == LinkKind::Pcie && (crossesToHost || series.memory == "peer"))
            offer(rate, fmt::format("PCIe {}.0 ×{}", link.generation, link.width));
        else if (link.kind == LinkKind::NvLink && series.memory == "peer")
            offer(rate, "NVLink");
    }
    // Each byte is both read and written.
    for (const Device& device : series.memory == "device" ? std::span(catalog.devices) : std::span<const Device>())
        offer(static_cast<double>(device.memoryBytesPerSecond) / 2, "Half of device memory");
}

CopySeries seriesFrom(CopySeries series, std::map<int, SizeBin>& bins)
{
    // A size that is copied often is known better, but must not outvote all others.
    constexpr double mostVotes = 5;
    std::vector<TimedSize> sample;
    for (auto& [number, bin] : bins) {
        series.count += bin.count;
        series.points.push_back(bin.point());
        const auto kept = static_cast<double>(bin.kept.size());
        for (const Event& copy : bin.kept)
            sample.push_back({static_cast<double>(copy.amount), static_cast<double>(copy.duration()),
                              std::min(kept, mostVotes) / kept});
    }
    series.fit = bins.size() >= 3 ? fitTransfers(sample) : std::nullopt;
    // Pageable copies get slower again once they outgrow the driver's staging buffer, and no such curve describes that.
    const auto misses = [&](const SizePoint& point) {
        constexpr double tolerance = 1.5;
        const double ratio = static_cast<double>(point.typical.duration()) /
                             series.fit->nanosecondsFor(static_cast<double>(point.typical.amount));
        return std::max(ratio, 1 / ratio) > tolerance;
    };
    if (series.fit &&
        std::ranges::all_of(std::span(series.points).last(series.points.back().count > 1 ? 1 : 2), misses))
        series.fit.reset();
    return series;
}

} // namespace

std::string CopySeries::title() const
{
    const bool saysMore = memory != "device" && memory != "peer" && memory != "unknown";
    return std::string(nameOf(direction)) + (saysMore ? " " + memory : "");
}

std::vector<CopySeries> copySeriesOf(const Trace& trace, const Progress& progress)
{
    std::map<std::pair<CopyDirection, std::string>, std::map<int, SizeBin>> all;
    std::map<SignatureId, std::map<int, SizeBin>*> bySignature;
    std::minstd_rand random;
    const auto add = [&](const Event& copy) {
        if (copy.amount == 0 || copy.duration() <= 0)
            return;
        auto*& bins = bySignature[copy.signature];
        if (!bins) {
            const Signature& signature = trace.signature(copy.signature);
            bins = &all[{static_cast<CopyDirection>(signature.subtype), memoryOf(signature)}];
        }
        (*bins)[static_cast<int>(std::lround(std::log2(static_cast<double>(copy.amount)) * SizeBin::perOctave))].add(
            copy, random);
    };
    EventSet(trace, {Topic::Copies}, progress).forEach(trace, add, progress);

    std::vector<CopySeries> series;
    series.reserve(all.size());
    for (auto& [key, bins] : all)
        findCeiling(trace.catalog(), series.emplace_back(seriesFrom({key.first, key.second}, bins)));
    return series;
}

Table seriesTable(const std::vector<CopySeries>& all)
{
    std::vector<Table::Row> rows;
    for (const CopySeries& series : all) {
        const TransferFit fit = series.fit.value_or(TransferFit());
        const auto ifFitted = [&](double value) { return series.fit ? Cell(value) : Cell(); };
        rows.push_back({std::string(nameOf(series.direction)), series.memory, series.count,
                        series.points.front().typical.amount, series.points.back().typical.amount,
                        std::ranges::max(series.points, {}, &SizePoint::rate).rate(), ifFitted(fit.latency),
                        ifFitted(fit.bytesPerSecond), ifFitted(std::round(fit.halfPeakBytes())),
                        series.link.empty() ? Cell() : series.ceiling, series.link.empty() ? Cell() : series.link});
    }
    return Table::of({{"direction", "Direction"},
                      {"memory", "Memory"},
                      {"copies", "Copies", Unit::Count},
                      {"min_size", "From", Unit::Bytes},
                      {"max_size", "To", Unit::Bytes},
                      {"best_bytes_per_s", "Best", Unit::Rate},
                      {"latency_ns", "Latency", Unit::Duration},
                      {"fit_bytes_per_s", "Bandwidth", Unit::Rate},
                      {"half_peak_size", "Half at", Unit::Bytes},
                      {"ceiling_bytes_per_s", "Ceiling", Unit::Rate},
                      {"link", "Set by"}},
                     std::move(rows), noSizedCopies);
}

Table pointsTable(const std::vector<CopySeries>& all)
{
    std::vector<Table::Row> rows;
    for (const CopySeries& series : all) {
        for (const SizePoint& point : series.points)
            rows.push_back({std::string(nameOf(series.direction)), series.memory, point.typical.amount, point.count,
                            point.typical.duration(), point.rate(), point.slowRate, point.fastRate,
                            point.typical.start});
    }
    return Table::of({{"direction", "Direction"},
                      {"memory", "Memory"},
                      {"size", "Size", Unit::Bytes},
                      {"copies", "Copies", Unit::Count},
                      {"median_ns", "Time", Unit::Duration},
                      {"bytes_per_s", "Median", Unit::Rate},
                      {"p10_bytes_per_s", "10%", Unit::Rate},
                      {"p90_bytes_per_s", "90%", Unit::Rate},
                      {"start_ns"}},
                     std::move(rows), noSizedCopies);
}

} // namespace warpline
