#include "core/analysis/TotalsTables.h"

#include "core/analysis/bandwidth/Traffic.h"
#include "core/analysis/kernel/KernelTables.h"
#include "core/model/Names.h"
#include "core/model/Units.h"
#include "core/store/Trace.h"

#include <cmath>
#include <map>

namespace warpline {
namespace {

struct NamedTotal {
    std::string name;
    EventKind kind = EventKind::Unknown;
    std::string domain;
    Total total;
    std::optional<std::uint64_t> failed;
};

std::vector<NamedTotal> totalsByName(const Trace& trace, const std::vector<Total>& totals)
{
    std::map<std::tuple<std::string_view, EventKind, std::string_view>, NamedTotal> byName;
    for (const Total& total : totals) {
        const Signature& signature = trace.signature(total.signature);
        const std::string& name = trace.text(signature.name);
        const std::string& domain = trace.text(trace.catalog().tracks[total.track].name);
        NamedTotal& named = byName[{name, signature.kind, domain}];
        if (named.total.count == 0)
            named = {.name = name, .kind = signature.kind, .domain = domain};
        named.total.add(total);
        if (!signature.has(Flag::ResultUnknown))
            named.failed = named.failed.value_or(0) + (hasFailed(signature) ? total.count : 0);
    }

    std::vector<NamedTotal> sorted;
    sorted.reserve(byName.size());
    for (auto& [key, named] : byName)
        sorted.push_back(std::move(named));
    std::ranges::stable_sort(sorted, [](const NamedTotal& a, const NamedTotal& b) {
        return std::tie(b.total.time, a.name) < std::tie(a.total.time, b.name);
    });
    return sorted;
}

/// The columns that all these tables have, then `extraColumns`, which `extraCells` fills.
Table namedTable(const std::vector<NamedTotal>& totals, std::string_view whenEmpty,
                 const std::vector<Column>& extraColumns = {},
                 const std::function<Table::Row(const NamedTotal&)>& extraCells = {})
{
    std::vector<Column> columns{{"name", "Name", Unit::Name},          {"calls", "Calls", Unit::Count},
                                {"total_ns", "Total", Unit::Duration}, {"mean_ns", "Mean", Unit::Duration},
                                {"min_ns", "Min", Unit::Duration},     {"max_ns", "Max", Unit::Duration},
                                {"share_pct", "Share", Unit::Percent}};
    columns.insert(columns.end(), extraColumns.begin(), extraColumns.end());

    Total all;
    for (const NamedTotal& named : totals)
        all.add(named.total);

    std::vector<Table::Row> rows;
    for (const NamedTotal& named : totals) {
        const Total& total = named.total;
        Table::Row& row = rows.emplace_back(Table::Row{
            named.name, total.count, total.time, static_cast<double>(total.time) / static_cast<double>(total.count),
            total.shortest, total.longest, cellOf(percentOf(total.time, all.time))});
        if (extraCells)
            std::ranges::move(extraCells(named), std::back_inserter(row));
    }
    return Table::of(std::move(columns), std::move(rows), whenEmpty);
}

/// A kernel's launches that have samples.
struct TrafficSum {
    double launches = 0;
    double bytes = 0;
    double time = 0;
    double roughTime = 0;

    void add(const Traffic& traffic)
    {
        ++launches;
        bytes += traffic.read + traffic.written;
        time += static_cast<double>(traffic.kernel.duration());
        roughTime += traffic.isRough() ? static_cast<double>(traffic.kernel.duration()) : 0;
    }

    Table::Row cells() const
    {
        return launches == 0 ? Table::Row(3)
                             : Table::Row{std::round(bytes / launches), bytes * second / time, roughTime > time / 10};
    }
};

Table kernelTotals(const Trace& trace, const std::vector<NamedTotal>& totals, TimeRange range, const Progress& progress)
{
    const MetricColumns metrics(trace, range);
    std::vector<Column> columns = metrics.columns;
    const bool isSampled = hasSamples(trace);
    std::map<std::string_view, TrafficSum> sums;
    if (isSampled) {
        columns.insert(columns.end(), {{"dram_bytes", "DRAM", Unit::Bytes},
                                       {"dram_bytes_per_s", "Throughput", Unit::Rate},
                                       {"dram_rough", "Rough"}});
        KernelTraffic(trace).forEach(
            range, [&](const Traffic& traffic) { sums[trace.nameOf(traffic.kernel)].add(traffic); }, progress);
    }
    return namedTable(totals, "No kernels were recorded.", columns, [&](const NamedTotal& named) {
        Table::Row cells = metrics.cellsOf(named.name);
        if (isSampled)
            std::ranges::move(sums[named.name].cells(), std::back_inserter(cells));
        return cells;
    });
}

} // namespace

Table totalsTable(const Trace& trace, const Scope& scope, const Progress& progress)
{
    const std::vector<NamedTotal> totals = totalsByName(trace, totalsIn(trace, scope, progress));
    switch (scope.topic) {
    case Topic::Kernels: return kernelTotals(trace, totals, scope.range.value_or(TimeRange::all()), progress);
    case Topic::Copies:
        return namedTable(
            totals, "No copies were recorded.",
            {{"bytes", "Size", Unit::Bytes}, {"bytes_per_s", "Throughput", Unit::Rate}}, [](const NamedTotal& named) {
                return Table::Row{named.total.amount, cellOf(bytesPerSecond(named.total.amount, named.total.time))};
            });
    case Topic::Calls:
        return namedTable(totals, "No API calls were recorded.",
                          {{"api", "", Unit::Text}, {"failed", "Failed", Unit::Count}}, [](const NamedTotal& named) {
                              return Table::Row{
                                  std::string(named.kind == EventKind::RuntimeCall ? "runtime" : "driver"),
                                  cellOf(named.failed)};
                          });
    case Topic::Ranges:
        return namedTable(
            totals, "No NVTX ranges or marks were recorded.",
            {{"kind", "Kind", Unit::Text}, {"domain", "Domain", Unit::Text}}, [](const NamedTotal& named) {
                return Table::Row{std::string(nameOf(named.kind)), named.domain.empty() ? Cell() : Cell(named.domain)};
            });
    default: return namedTable(totals, "None were recorded.");
    }
}

} // namespace warpline
