#include "core/present/operators/OperatorTables.h"

#include "core/base/CommandLine.h"
#include "core/base/Units.h"
#include "core/present/operators/OperatorWords.h"

#include <cctype>
#include <cmath>

namespace warpline {
namespace {

/// A text, if all who give one agree.
class Agreed {
public:
    void add(std::string_view text)
    {
        if (!m_text)
            m_text = text;
        else if (*m_text != text)
            m_text->clear();
    }
    std::string text() const { return m_text.value_or(""); }
    Cell cell() const { return text().empty() ? Cell() : Cell(text()); }

private:
    std::optional<std::string> m_text;
};

struct OperatorGroup {
    std::string name;
    Agreed shapes;
    Agreed types;
    Agreed module;
    Agreed pass;
    Agreed line;
    OperatorFigures all;
    bool hasSteps = false;
    std::array<double, 4> inStep{}; ///< Calls, and the times on the CPU, on the GPU, and there with its children.
    double flops = 0;
    double bytes = 0;
    Time costed = 0;       ///< The GPU time that those two took.
    Time uncounted = 0;    ///< That of the operators whose FLOPs are lacking.
    double timeAtPeak = 0; ///< Infinite if a peak is not known, as is the next.
    double timeAtBandwidth = 0;
    const OperatorSum* heaviest = nullptr;

    Time weight() const { return std::max(all.gpu, costed); }
};

bool isByOperator(OperatorGrouping by)
{
    return by <= OperatorGrouping::Shapes;
}

bool isTree(OperatorGrouping by)
{
    return by == OperatorGrouping::Module || by == OperatorGrouping::Layer;
}

/// "layers.3" becomes "layers.*", and "Linear_3", as PyTorch's profiler has it, "Linear".
std::string withoutNumbers(const std::string& path)
{
    std::string folded;
    for (const std::string& part : splitList(path, '.')) {
        const std::size_t last = part.find_last_not_of("0123456789");
        const bool isInstance =
            last != std::string::npos && part[last] == '_' && std::isupper(static_cast<unsigned char>(part[0])) != 0;
        folded += (folded.empty() ? "" : ".") +
                  (last == std::string::npos && !part.empty() ? "*" : part.substr(0, isInstance ? last : part.size()));
    }
    return folded;
}

class OperatorGrouper {
public:
    OperatorGrouper(const Trace& trace, OperatorGrouping by) : m_trace(trace), m_sites(trace), m_by(by) {}

    std::map<std::string, OperatorGroup> group(const OperatorTimes& times) &&
    {
        for (const OperatorSum& sum : times.sums) {
            const OperatorWords words = wordsOfOperator(m_trace, m_sites, sum.signature, sum.stack);
            if (isTree(m_by)) {
                addToTree(m_by == OperatorGrouping::Layer ? withoutNumbers(words.module) : words.module, sum, words);
                continue;
            }
            const std::string name = isByOperator(m_by)
                                         ? words.name
                                         : (m_by == OperatorGrouping::Pass ? std::string(keyOf(sum.pass)) : words.line);
            OperatorGroup& group =
                m_groups[m_by == OperatorGrouping::Shapes ? name + '\n' + words.shapes + words.types : name];
            group.name = name;
            group.module.add(words.module);
            add(group, sum, words, true);
        }
        return std::move(m_groups);
    }

private:
    void addToTree(std::string path, const OperatorSum& sum, const OperatorWords& words)
    {
        constexpr std::size_t longest = 1024;
        path.resize(std::min(path.size(), longest));
        for (bool isOwn = true; isOwn || !path.empty(); isOwn = false) {
            OperatorGroup& group = m_groups[path];
            group.name = path;
            group.module.add(path);
            add(group, sum, words, isOwn);
            path.resize(path.find('.') == std::string::npos ? 0 : path.rfind('.'));
        }
    }

    /// A place has each operator's own times, which add up however they are nested.
    OperatorFigures shareOf(const OperatorSum& sum, const OperatorFigures& figures, bool isOwn) const
    {
        return isByOperator(m_by) ? figures
                                  : OperatorFigures{.calls = sum.isEntry ? figures.calls : 0,
                                                    .cpu = figures.ownCpu,
                                                    .gpu = isOwn ? figures.gpu : 0,
                                                    .totalGpu = figures.gpu};
    }

    void add(OperatorGroup& group, const OperatorSum& sum, const OperatorWords& words, bool isOwn) const
    {
        group.shapes.add(isByOperator(m_by) ? words.shapes : "");
        group.types.add(isByOperator(m_by) ? words.types : "");
        group.pass.add(keyOf(sum.pass));
        group.line.add(words.line);
        const OperatorFigures all = shareOf(sum, sum.all, isOwn);
        const OperatorFigures steady = shareOf(sum, sum.steady, isOwn);
        group.all = {.calls = group.all.calls + all.calls,
                     .cpu = saturatedSum(group.all.cpu, all.cpu),
                     .gpu = saturatedSum(group.all.gpu, all.gpu),
                     .totalGpu = saturatedSum(group.all.totalGpu, all.totalGpu)};
        group.hasSteps = group.hasSteps || sum.steps > 0;
        auto& [calls, cpu, gpu, totalGpu] = group.inStep;
        group.inStep = {calls + sum.perStep(steady.calls), cpu + sum.perStep(steady.cpu), gpu + sum.perStep(steady.gpu),
                        totalGpu + sum.perStep(steady.totalGpu)};
        if (!group.heaviest || sum.all.totalGpu > group.heaviest->all.totalGpu)
            group.heaviest = &sum;
        group.uncounted = saturatedSum(group.uncounted, sum.uncounted);
        if (!sum.cost || (!isByOperator(m_by) && (sum.isInCosted || !sum.cost->isForTensorCores())))
            return;
        const auto timeAt = [&](double amount, double peak) {
            return peak > 0 ? amount * static_cast<double>(sum.all.runs) * second / peak : HUGE_VAL;
        };
        group.flops += sum.cost->flops * static_cast<double>(sum.all.runs);
        group.bytes += isByOperator(m_by) ? sum.cost->bytes * static_cast<double>(sum.all.runs) : 0;
        group.costed = saturatedSum(group.costed, isByOperator(m_by) ? sum.all.totalGpu : 0);
        group.timeAtPeak += timeAt(sum.cost->flops, sum.peakFlops);
        group.timeAtBandwidth += timeAt(sum.cost->bytes, sum.peakBandwidth);
    }

    const Trace& m_trace;
    OperatorSites m_sites;
    OperatorGrouping m_by;
    std::map<std::string, OperatorGroup> m_groups;
};

std::vector<const OperatorGroup*> inOrderOfCost(const std::map<std::string, OperatorGroup>& groups, OperatorGrouping by)
{
    // In a tree, each is ranked by the modules that lead to it.
    std::vector<std::pair<std::vector<std::tuple<Time, Time, std::string_view>>, const OperatorGroup*>> ranked;
    for (const auto& [key, group] : groups) {
        auto& rank = ranked.emplace_back().first;
        ranked.back().second = &group;
        for (std::size_t dot = isTree(by) ? key.find('.', 1) : std::string::npos; dot != std::string::npos;
             dot = key.find('.', dot + 1)) {
            const auto& [path, outer] = *groups.find(key.substr(0, dot));
            rank.emplace_back(-outer.all.totalGpu, -outer.all.cpu, path);
        }
        rank.emplace_back(isTree(by) ? -group.all.totalGpu : -group.weight(),
                          isTree(by) ? -group.all.cpu : -group.all.totalGpu, key);
    }
    std::ranges::sort(ranked);
    std::vector<const OperatorGroup*> order(ranked.size());
    std::ranges::transform(ranked, order.begin(), [](const auto& each) { return each.second; });
    return order;
}

std::string rowNameOf(const OperatorGroup& group, OperatorGrouping by, bool isForPeople)
{
    if (group.name.empty())
        return isTree(by) ? "(no module)" : (by == OperatorGrouping::Line ? "(no line)" : "(none)");
    if (isTree(by) && isForPeople)
        return std::string(2 * static_cast<std::size_t>(std::ranges::count(group.name, '.')), ' ') +
               group.name.substr(group.name.rfind('.') + 1);
    return by == OperatorGrouping::Shapes && isForPeople
               ? group.name + " " + inputsInBrief(group.shapes.text(), group.types.text())
               : group.name;
}

std::vector<Column> operatorColumns(OperatorGrouping by, bool hasSteps, bool hasCosts)
{
    const auto titleIf = [](bool isShown, std::string_view title) { return isShown ? title : ""; };
    const bool isOfOperators = isByOperator(by);
    return {{"name", "Name", Unit::Name},
            {"calls", "Calls", Unit::Count},
            {"cpu_ns", "CPU time", Unit::Duration},
            {"gpu_ns", titleIf(!isTree(by), "GPU time"), Unit::Duration},
            {"total_gpu_ns", isTree(by) ? "GPU time" : titleIf(isOfOperators, "With children"), Unit::Duration},
            {"share_pct", "Share", Unit::Percent},
            {"step_calls"},
            {"step_cpu_ns"},
            {"step_gpu_ns", titleIf(hasSteps && !isTree(by), "In a step"), Unit::Duration},
            {"step_total_gpu_ns", titleIf(hasSteps && isTree(by), "In a step"), Unit::Duration},
            {"flops"},
            {"flops_per_s", titleIf(hasCosts, "Rate"), Unit::Flops},
            {"peak_pct", titleIf(hasCosts, "Of peak"), Unit::Percent},
            {"bytes"},
            {"bytes_per_s"},
            {"bandwidth_pct", titleIf(hasCosts && isOfOperators, "Of DRAM's"), Unit::Percent},
            {"shapes"},
            {"dtypes"},
            {"module"},
            {"pass"},
            {"call_site", titleIf(by == OperatorGrouping::Shapes, "Line")}};
}

} // namespace

OperatorTable operatorsTable(const Trace& trace, const OperatorTimes& times, OperatorGrouping by, bool isForPeople)
{
    const std::map<std::string, OperatorGroup> groups = OperatorGrouper(trace, by).group(times);
    std::vector<Table::Row> rows;
    std::vector<Event> examples;
    bool hasSteps = false;
    bool hasCosts = false;
    for (const OperatorGroup* group : inOrderOfCost(groups, by)) {
        // A place is judged by all of its time.
        const auto time = static_cast<double>(isByOperator(by) ? group->costed : group->all.totalGpu);
        const auto ifAny = [&](double amount, double figure) {
            return amount > 0 && time > 0 && std::isfinite(figure) ? Cell(figure) : Cell();
        };
        const auto ifSteps = [&](std::size_t index) {
            return group->hasSteps ? Cell(group->inStep.at(index)) : Cell();
        };
        const double flops = group->uncounted > group->all.totalGpu / 20 ? 0 : group->flops;
        const double bytes = group->bytes;
        rows.push_back({rowNameOf(*group, by, isForPeople),
                        group->all.calls,
                        group->all.cpu,
                        group->all.gpu,
                        group->all.totalGpu,
                        cellOf(percentOf(isTree(by) ? group->all.totalGpu : group->all.gpu, times.gpu)),
                        ifSteps(0),
                        ifSteps(1),
                        ifSteps(2),
                        ifSteps(3),
                        ifAny(flops, flops),
                        ifAny(flops, flops * second / time),
                        ifAny(flops, 100 * group->timeAtPeak / time),
                        ifAny(bytes, bytes),
                        ifAny(bytes, bytes * second / time),
                        ifAny(bytes, 100 * group->timeAtBandwidth / time),
                        group->shapes.cell(),
                        group->types.cell(),
                        group->module.cell(),
                        group->pass.cell(),
                        group->line.cell()});
        examples.push_back(group->heaviest->example);
        hasSteps = hasSteps || group->hasSteps;
        hasCosts = hasCosts || flops > 0;
    }
    return {Table::of(operatorColumns(by, hasSteps, hasCosts), std::move(rows), "No operators were recorded."),
            std::move(examples)};
}

Table operatorTotalsTable(const OperatorTimes& times)
{
    return Table::of(
        {{"gpu_ns", "GPU time", Unit::Duration},
         {"with_operator_pct", "Has an operator", Unit::Percent},
         {"with_line_pct", "Has a line of yours", Unit::Percent},
         {"step_flops", "FLOPs in a step", Unit::Number},
         {"utilization_pct", "FLOP utilisation", Unit::Percent}},
        {{times.gpu, cellOf(percentOf(times.withOperator, times.gpu)), cellOf(percentOf(times.withLine, times.gpu)),
          times.stepFlops > 0 ? Cell(times.stepFlops) : Cell(),
          times.utilization ? Cell(100 * *times.utilization) : Cell()}});
}

std::vector<RooflinePoint> rooflineOf(const Trace& trace, const OperatorTimes& times)
{
    const std::map<std::string, OperatorGroup> groups = OperatorGrouper(trace, OperatorGrouping::Shapes).group(times);
    std::vector<RooflinePoint> points;
    for (const OperatorGroup* group : inOrderOfCost(groups, OperatorGrouping::Shapes)) {
        const OperatorSum& sum = *group->heaviest;
        if (sum.cost && !sum.isInCosted && group->flops > 0 && group->bytes > 0 && group->costed > 0)
            points.push_back({group->name, inputsInBrief(group->shapes.text(), group->types.text()), sum.cost->family,
                              sum.cost->precision, group->flops / group->bytes,
                              group->flops * second / static_cast<double>(group->costed), group->costed, sum.peakFlops,
                              sum.peakBandwidth, sum.example});
    }
    return points;
}

} // namespace warpline
