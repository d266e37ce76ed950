#include "core/present/findings/Findings.h"

#include "core/analysis/kernel/KernelFacts.h"
#include "core/base/Units.h"
#include "core/present/host/HostWords.h"
#include "core/present/kernel/FaultWords.h"
#include "core/present/ranks/RankWords.h"
#include "core/store/Trace.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpline {
namespace {

std::string shareOf(Time part, Time whole)
{
    return formatPercent(percentOf(part, whole).value_or(0));
}

std::string describeSteadyState(const SteadyState& steady)
{
    if (steady.steps == 0)
        return fmt::format("No loop was found. After start-up, the GPU is busy for {} of {}.",
                           shareOf(steady.busy, steady.length), formatDuration(steady.length));
    const std::uint64_t all = steady.steps + steady.oneOffSteps;
    return fmt::format("{} {}{}{}, and the GPU is busy for {} of that.",
                       all == 1 ? "The one steady step takes" : "The " + formatCount(all) + " steady steps take",
                       formatDuration(static_cast<double>(steady.length) / static_cast<double>(steady.steps)),
                       all == 1 ? "" : " on average",
                       steady.oneOffSteps == 0
                           ? ""
                           : " (without the " + formatCount(steady.oneOffSteps, "far longer one", "far longer ones") +
                                 ")",
                       shareOf(steady.busy, steady.length));
}

std::string whereTimeGoes(const SteadyState& steady)
{
    std::vector<std::string> parts;
    parts.reserve(steady.costliest.size());
    for (const auto& [name, time] : steady.costliest)
        parts.push_back(fmt::format("{} ({})", nameInSentence(name), shareOf(time, steady.kernelTime)));
    return parts.empty() ? ""
                         : fmt::format(" Its kernel time goes to {}; `warpline {}` tells what limits a kernel.",
                                       fmt::join(parts, ", "), steady.analysed.empty() ? "analyze" : "report analysis");
}

std::string whichAreAtRoofs(const Trace& trace, const SteadyState& steady)
{
    std::string sentences;
    for (const Event& launch : steady.analysed) {
        const KernelFacts facts(trace, launch);
        if (const std::optional<Loads::Part> roof = roofOf(facts))
            sentences +=
                fmt::format(" The kernel {} {}.", nameInSentence(facts.name), roofWords(*roof, Loads(facts)[*roof]));
    }
    return sentences;
}

void judgeWhole(const Trace& trace, const Faults& faults, Findings& findings)
{
    const SteadyState& steady = faults.steady;
    const auto isOfSteadyState = [](const Fault& each) { return !each.isStartUp() && !each.isProfilers(); };
    const std::string bar =
        fmt::format("could save {}% of {}", Faults::barPercent, steady.steps > 0 ? "a step" : "that time");
    std::string& verdict = findings.verdict;
    if (findings.run == 0) {
        verdict = faults.all.empty() ? "Nothing was recorded." : "The program made no CUDA call in this stretch.";
    } else if (trace.catalog().run.lacksTimeline) {
        verdict =
            "The file has no timeline, so only its kernels can be judged; `warpline report analysis` has their limits.";
    } else if (faults.lacksRecords) {
        verdict = "The trace lacks some of the GPU's work, so idle time cannot be judged.";
    } else if (!trace.totals(EventKind::UnfinishedWork).empty() && std::ranges::none_of(faults.all, isOfSteadyState)) {
        verdict = "Some work never finished, and cannot be judged. Nothing was found in the rest.";
    } else if (steady.length == 0) {
        verdict = trace.devicesBusy().empty() ? "No GPU work was recorded." : "All of the GPU's work is start-up.";
    } else if (steady.isNegligible) {
        verdict = fmt::format("After start-up the GPU works for only {}, which is too little to judge.",
                              formatDuration(steady.length));
    } else if (verdict = describeSteadyState(steady); std::ranges::any_of(faults.all, isOfSteadyState)) {
        return;
    } else if (steady.steps == 0 && steady.communicating > steady.kernelTime / 4) {
        verdict += " It communicates too seldom to be judged; `warpline report collectives` has the times.";
    } else {
        findings.isHealthy = steady.busy >= steady.length / 4 * 3;
        verdict =
            findings.isHealthy
                ? fmt::format("The program looks healthy. {} Nothing was found that {}.{}", verdict, bar,
                              whereTimeGoes(steady))
                : fmt::format("{} No one change was found that {}; `warpline report gaps` says what the idle time is.",
                              verdict, bar);
    }
}

std::optional<Time> stepSavingOf(const Fault& found)
{
    return found.steps == 0 ? std::nullopt : std::optional(found.likelySaving() / static_cast<Time>(found.steps));
}

std::string whereItShowsMost(const Trace& trace, const Fault& found)
{
    if (!found.gpu || trace.devicesBusy().size() < 2)
        return "";
    const Job& job = jobOf(trace);
    const Track& track = trace.trackOf(found.example);
    const std::optional<RankIndex> rank = rankIndexOf(trace, job, track.process, track.device);
    return rank && !job.ranks[*rank].process.rank.empty() && !job.ranks[*rank].sharesProcess
               ? capitalised(rankWords(job, *rank)) + " shows it most. "
               : fmt::format("GPU {} shows it most. ", *found.gpu);
}

std::string_view whyReplayDiffers(const Fault& fault)
{
    const Time bound = fault.saving / static_cast<Time>(std::max<std::uint64_t>(fault.steps, 1));
    if (fault.predicted.value_or(bound) / 3 > bound / 2)
        return ", as the CPU then also gets ahead of other gaps";
    return fault.predicted.value_or(bound) / 2 < bound / 3 ? ", as something else then holds the step up" : "";
}

} // namespace

Findings findingsOf(const Trace& trace, const Progress& progress)
{
    Findings findings{.run = trace.range().duration()};
    if (trace.isExcerpt())
        findings.runName = "this part of the run";
    else if (trace.catalog().run.lacksTimeline)
        findings.runName = "the series of launches";
    const Faults faults = faultsOf(trace, progress);
    judgeWhole(trace, faults, findings);
    if (const SteadyState& steady = faults.steady; steady.communicating > steady.kernelTime / 10)
        findings.verdict += fmt::format(" Communication counts as busy, and is {} of the kernel time.",
                                        shareOf(steady.communicating, steady.kernelTime));
    findings.verdict += whichAreAtRoofs(trace, faults.steady);
    for (const Fault& each : faults.all) {
        Advice advice =
            std::visit([&](const auto& facts) { return adviceOn({each, trace, faults.program}, facts); }, each.facts);
        advice.evidence.insert(0, whereItShowsMost(trace, each));
        if (each.steps > 1)
            advice.arithmetic +=
                fmt::format(" That is {} in {} steps, and {} of {}.", formatDuration(each.saving),
                            formatCount(each.steps), shareOf(each.saving, findings.run), findings.runName);
        if (each.predicted)
            advice.arithmetic += fmt::format(" In a simulation of the steps, the fix saves {} per step{}{}.",
                                             formatDuration(*each.predicted), whyReplayDiffers(each),
                                             each.withOtherWaits ? ", and " + formatDuration(*each.withOtherWaits) +
                                                                       " without the other waits too"
                                                                 : "");
        findings.all.push_back({each, std::move(advice)});
    }
    if (faults.together) {
        const Fault& first = faults.all.front();
        findings.verdict +=
            fmt::format(" Fixing the first {} findings together would save about {} per step ({} of a step).",
                        faults.togetherCount == 2 ? "two" : "three", formatDuration(*faults.together),
                        shareOf(*faults.together, first.stepsTime / static_cast<Time>(first.steps)));
    }
    return findings;
}

std::string Findings::savingOf(const Finding& finding) const
{
    if (finding.saving == 0)
        return "";
    if (const std::optional<Time> inStep = stepSavingOf(finding))
        return fmt::format("{} {} per step ({} of a step)", finding.predicted ? "about" : "up to",
                           formatDuration(*inStep), shareOf(finding.likelySaving(), finding.stepsTime));
    return fmt::format("{} {} ({} of {})", std::holds_alternative<fault::InKernel>(finding.facts) ? "about" : "up to",
                       formatDuration(finding.saving), shareOf(finding.saving, run), runName);
}

std::string Findings::note() const
{
    return all.empty() ? ""
                       : fmt::format("Savings may overlap; those with \"up to\" are upper bounds. From its first event "
                                     "to its last, {} takes {}.",
                                     runName, formatDuration(run));
}

Table findingsTable(const Findings& findings)
{
    std::vector<Table::Row> rows;
    rows.reserve(findings.all.size());
    for (const Finding& each : findings.all) {
        rows.push_back({std::string(each.kind), std::string(each.isStartUp() ? "start-up" : "steady"), each.saving,
                        cellOf(percentOf(each.saving, findings.run)), each.title, each.evidence, each.arithmetic,
                        each.remedy, each.gpu ? Cell(std::uint64_t{*each.gpu}) : Cell(), each.example.start,
                        each.example.duration(), each.callSite.empty() ? Cell() : Cell(each.callSite),
                        cellOf(stepSavingOf(each)), cellOf(percentOf(each.likelySaving(), each.stepsTime)),
                        each.steps == 0 ? Cell() : Cell(each.predicted.has_value())});
        std::ranges::copy(each.host.empty() ? Table::Row(blameColumns(false).size()) : each.host,
                          std::back_inserter(rows.back()));
        const auto* kernel = std::get_if<fault::InKernel>(&each.facts);
        for (const auto share : {&KernelFault::Saving::likely, &KernelFault::Saving::least, &KernelFault::Saving::most})
            rows.back().push_back(kernel ? Cell(100 * (kernel->saving.*share)) : Cell());
    }
    std::vector<Column> columns{{"kind"},        {"phase"},      {"saving_ns"},      {"saving_pct"}, {"title"},
                                {"evidence"},    {"arithmetic"}, {"remedy"},         {"device"},     {"start_ns"},
                                {"duration_ns"}, {"call_site"},  {"step_saving_ns"}, {"step_pct"},   {"predicted"}};
    std::ranges::copy(blameColumns(false), std::back_inserter(columns));
    columns.insert(columns.end(), {{"kernel_saving_pct"}, {"kernel_saving_min_pct"}, {"kernel_saving_max_pct"}});
    return Table::of(std::move(columns), std::move(rows));
}

} // namespace warpline
