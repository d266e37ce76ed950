#include "core/present/reports/IdleReports.h"

#include "core/base/Escaping.h"
#include "core/base/Units.h"
#include "core/derive/LaunchCosts.h"
#include "core/present/findings/Findings.h"
#include "core/present/gaps/GapTables.h"
#include "core/present/steps/StepDetails.h"
#include "core/present/steps/StepTables.h"
#include "core/present/tables/LaunchTables.h"

#include <fmt/format.h>

#include <ostream>

namespace warpline {
namespace {

constexpr std::uint64_t rowsOfASection = 10;

void writeSection(std::ostream& out, std::string_view heading, const Table& table, const OutputOptions& given)
{
    OutputOptions options = given;
    options.top = options.top.value_or(rowsOfASection);
    out << '\n' << heading << '\n';
    writeTable(out, table, options);
}

void writeFindingsMarkdown(std::ostream& out, const Findings& findings, const OutputOptions& options)
{
    out << markdownText(findings.verdict) << '\n';
    for (std::uint64_t number = 0;
         number < std::min<std::uint64_t>(findings.all.size(), options.top.value_or(findings.all.size())); ++number) {
        const Finding& finding = findings.all[number];
        const std::string saving = findings.savingOf(finding);
        out << fmt::format("\n### {}. {}{}\n\n- **Seen:** {}\n- **Saving:** {}\n- **Remedy:** {}\n", number + 1,
                           finding.isStartUp() ? "In start-up: " : "",
                           markdownText(finding.title + (saving.empty() ? "" : ": " + saving)),
                           markdownText(finding.evidence), markdownText(finding.arithmetic),
                           markdownText(finding.remedy));
    }
    if (const std::string note = findings.note(); !note.empty())
        out << '\n' << markdownText(note) << '\n';
}

} // namespace

void writeGaps(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    const Explaining explaining = options.explains ? Explaining::Yes : Explaining::No;
    if (options.format == Format::Table && trace.devicesBusy().empty()) {
        out << "No GPU work was recorded.\n";
    } else if (options.by == "cause") {
        writeTable(out, gapsByCause(trace).table, options);
    } else if (options.by == "place") {
        writeTable(out, gapsByPlace(trace, options.shortestGap).table, options);
    } else if (options.format != Format::Table || !options.by.empty() || options.explains) {
        writeTable(out, allGaps(trace, options.shortestGap, explaining), options);
    } else {
        out << "Idle time by cause\n";
        writeTable(out, gapsByCause(trace).table, {.width = options.width});
        writeSection(out, "Gaps by call site", gapsByPlace(trace, options.shortestGap).table, options);
        writeSection(out, "The longest gaps", allGaps(trace, options.shortestGap), options);
    }
}

void writeLaunches(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    if (options.by == "measure") {
        writeTable(out, launchesByMeasure(trace), options);
    } else if (options.by == "gpu") {
        writeTable(out, launchesByGpu(trace), options);
    } else if (options.format != Format::Table || !options.by.empty() || launchCostsOf(trace).kernels.empty()) {
        writeTable(out, launchesByKernel(trace), options);
    } else {
        writeWrapped(out, "", verdictOnLaunches(trace), options);
        writeSection(out, "All launches", launchesByMeasure(trace), {.width = options.width});
        writeSection(out, "Means for each kernel, and how often it is shorter than its launch's cost",
                     launchesByKernel(trace), options);
    }
}

void writeSteps(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    if (options.by == "loop") {
        writeTable(out, loopsTable(trace), options);
        return;
    }
    if (options.format != Format::Table || !options.by.empty()) {
        writeTable(out, stepsTable(trace, {.onlyOutliers = options.by == "outlier"}), options);
        return;
    }
    const Loop* main = RunPhases(trace).main().loop;
    writeWrapped(out, "",
                 verdictOnSteps(trace, main) + (main ? " They were found from " + sourceOf(trace, *main) + "." : ""),
                 options);
    if (loopsOf(trace).size() > (main ? 1 : 0))
        writeSection(out, "Loops", loopsTable(trace), options);
    if (main && main->outliers > 0)
        writeSection(out, "Outliers of the main loop", stepsTable(trace, {main, true}), options);
    if (main)
        writeSection(out, "Steps of the main loop", stepsTable(trace, {main}), options);
}

void writeFindings(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    if (options.format == Format::Table)
        writeFindingsText(out, findingsOf(trace), options);
    else if (options.format == Format::Markdown)
        writeFindingsMarkdown(out, findingsOf(trace), options);
    else
        writeTable(out, findingsTable(findingsOf(trace)), options);
}

void writeFindingsText(std::ostream& out, const Findings& findings, const OutputOptions& options)
{
    writeWrapped(out, "", findings.verdict, options);
    std::uint64_t number = 0;
    bool isInStartUp = false;
    for (const Finding& finding : findings.all) {
        if (number == options.top) {
            out << fmt::format("\n`warpline report findings` lists {} more.\n", findings.all.size() - number);
            break;
        }
        const std::string lead = fmt::format("{}. ", ++number);
        const std::string indent(lead.size(), ' ');
        const std::string saving = findings.savingOf(finding);
        const std::string headline = finding.title + (saving.empty() ? "" : ": " + saving);
        if (finding.isStartUp()) {
            out << (std::exchange(isInStartUp, true) ? ""
                                                     : "\nIn start-up, which matters only if runs are this short:\n");
            writeWrapped(out, lead, headline + ". " + finding.evidence, options);
            continue;
        }
        out << '\n';
        writeWrapped(out, lead, headline, options);
        writeWrapped(out, indent + "Seen:   ",
                     finding.evidence +
                         (finding.example == Event() ? "" : " Look at " + formatMoment(finding.example.start) + "."),
                     options);
        writeWrapped(out, indent + "Saving: ", finding.arithmetic, options);
        writeWrapped(out, indent + "Remedy: ", finding.remedy, options);
    }
    if (const std::string note = findings.note(); !note.empty()) {
        out << '\n';
        writeWrapped(out, "", note, options);
    }
}

} // namespace warpline
