#include "core/present/RunOverview.h"

#include "core/analysis/steps/RunPhases.h"
#include "core/analysis/steps/TimeSplit.h"
#include "core/base/CommandLine.h"
#include "core/base/Escaping.h"
#include "core/base/Units.h"
#include "core/model/ModelFields.h"
#include "core/present/Summary.h"
#include "core/present/findings/Findings.h"
#include "core/query/SourceLines.h"
#include "core/remote/RemoteFile.h"
#include "core/store/TraceParts.h"

#include <fmt/format.h>

namespace warpline {

void fields(auto& field, Is<TimeShare> auto& share)
{
    field(1, share.kind);
    field(2, share.cause);
    field(3, share.time);
}

void fields(auto& field, Is<StepColumn> auto& column)
{
    field(1, column.first);
    field(2, column.steps);
    field(3, column.busy);
    field(4, column.longest);
    field(5, column.isStartUp);
    field(6, column.hasOutlier);
    for (std::uint64_t number = 16; auto& time : column.idle)
        field(number++, time);
}

void fields(auto& field, Is<TimeOverview> auto& overview)
{
    field(1, overview.split.title);
    field(2, overview.split.range);
    field(3, overview.split.isStep);
    field(4, overview.split.shares);
    field(5, overview.steps);
}

void fields(auto& field, Is<FindingCard> auto& card)
{
    field(1, card.title);
    field(2, card.saving);
    field(3, card.site);
    field(4, card.code);
    field(5, card.evidence);
    field(6, card.arithmetic);
    field(7, card.remedy);
    field(8, card.example);
    field(9, card.report);
    field(10, card.isStartUp);
}

void fields(auto& field, Is<FindingsOverview> auto& overview)
{
    field(1, overview.verdict);
    field(2, overview.note);
    field(3, overview.cards);
}

namespace {

/// Null unless the other side has the very same trace.
const RemoteFile* remoteTwinOf(const Trace& trace)
{
    return trace.isAllInFile() && !trace.parts().selection ? RemoteFile::of(trace.parts().file.get()) : nullptr;
}

template <typename... Facts>
bool isAnyOf(const Fault& found)
{
    return (std::holds_alternative<Facts>(found.facts) || ...);
}

std::string reportOn(const Fault& found)
{
    using namespace fault;
    if (isAnyOf<InKernel>(found))
        return "analysis";
    if (isAnyOf<HostFunction, Stalled>(found))
        return "host";
    if (isAnyOf<LateRanks, ExposedCommunication>(found))
        return "ranks";
    return "findings";
}

std::vector<TimeShare> sharesOf(const Trace& trace, const Gpu& gpu, const std::vector<TimeRange>& stretches,
                                const Progress& progress)
{
    std::vector<TimeShare> shares{{EventKind::Kernel}, {EventKind::Collective}, {EventKind::Copy}};
    for (std::size_t cause = 0; cause < gapCauses.size(); ++cause)
        shares.push_back({EventKind::Gap, static_cast<GapCause>(cause)});
    for (const TimeRange stretch : stretches) {
        const TimeSplit times = timeSplitOf(trace, gpu, stretch, progress);
        auto share = shares.begin();
        for (const Time time : {times.kernels, times.communication, times.copies})
            (share++)->time += time;
        for (const Time time : times.idle)
            (share++)->time += time;
    }
    return shares;
}

FindingCard cardOf(const Trace& trace, const Findings& findings, const Finding& finding)
{
    constexpr std::size_t longestCode = 200;
    FindingCard card{finding.title,     findings.savingOf(finding), finding.callSite, {},
                     finding.evidence,  finding.arithmetic,         finding.remedy,   finding.example,
                     reportOn(finding), finding.isStartUp()};
    const auto* kernel = std::get_if<fault::InKernel>(&finding.facts);
    if (const Measurement* measurement = kernel ? trace.measurementOf(kernel->measured) : nullptr) {
        card.example = kernel->measured;
        card.code = trimmed(measurement->code.textAt(kernel->place));
    } else {
        card.code = textOf(trace, siteFileOf(trace, card.site));
    }
    card.code = elide(printable(card.code), longestCode);
    return card;
}

} // namespace

std::string_view TimeShare::key() const
{
    return kind == EventKind::Gap ? wordsOf(cause).key : traitsOf(kind).key;
}

std::string TimeShare::label() const
{
    switch (kind) {
    case EventKind::Kernel: return "Kernels";
    case EventKind::Collective: return "Communication";
    case EventKind::Copy: return "Copies and memsets";
    default: return "Idle: " + std::string(wordsOf(cause).title);
    }
}

std::string_view TimeShare::meaning() const
{
    switch (kind) {
    case EventKind::Kernel: return "The GPU ran kernels";
    case EventKind::Collective: return "The GPU only communicated, or waited for other ranks";
    case EventKind::Copy: return "The GPU only copied or filled memory";
    default: return wordsOf(cause).meaning;
    }
}

Time StepSplit::length() const
{
    Time sum = 0;
    for (const TimeShare& share : shares)
        sum = saturatedSum(sum, share.time);
    return sum;
}

StepSplit stepSplitOf(const Trace& trace, const Progress& progress)
{
    // Steps of two kinds may take turns, so that no single one tells. In a large trace the mean would take seconds.
    constexpr std::uint64_t mostEventsForMean = 5'000'000;
    const RunPhases phases(trace);
    const ProcessPhases& main = phases.main();
    StepSplit split{.range = trace.range()};
    const Gpu* gpu = nullptr;
    if (main.loop && main.loop->steadySteps > 0) {
        gpu = trace.gpuOf(main.loop->typical.stream);
        split = {.range = main.loop->typical.range, .isStep = true};
    } else if (const std::vector<DeviceBusy>& devices = trace.devicesBusy(); !devices.empty()) {
        const DeviceBusy& busiest = *std::ranges::max_element(devices, {}, &DeviceBusy::busy);
        gpu = trace.gpuOf(busiest.stream);
        split.range = busiest.range;
    }
    if (!gpu || split.range.duration() <= 0)
        return split;
    const bool isMean = split.isStep && main.steps > 1 && trace.storedCount() <= mostEventsForMean;
    split.shares = sharesOf(trace, *gpu, isMean ? main.steady : std::vector{split.range}, progress);
    for (TimeShare& share : split.shares)
        share.time /= isMean ? static_cast<Time>(main.steps) : 1;
    split.title =
        fmt::format("{} takes {} on {}", isMean ? "The average step" : (split.isStep ? "A typical step" : "The work"),
                    formatDuration(split.length()), titleOf(*gpu));
    std::erase_if(split.shares, [](const TimeShare& share) { return share.time <= 0; });
    return split;
}

TimeOverview timeOverviewOf(const Trace& trace, const Progress& progress)
{
    constexpr std::size_t mostColumns = 200;
    if (const RemoteFile* remote = remoteTwinOf(trace))
        return decodeFields<TimeOverview>(remote->ask(Message::Verb::Times, progress));
    const Loop* loop = RunPhases(trace).main().loop;
    return {stepSplitOf(trace, progress),
            loop ? stepColumnsOf(trace, *loop, mostColumns, progress) : std::vector<StepColumn>()};
}

FindingsOverview findingsOverviewOf(const Trace& trace, const Progress& progress)
{
    if (const RemoteFile* remote = remoteTwinOf(trace))
        return decodeFields<FindingsOverview>(remote->ask(Message::Verb::Findings, progress));
    const Findings findings = findingsOf(trace, progress);
    FindingsOverview overview{findings.verdict, findings.note()};
    for (const Finding& finding : findings.all)
        overview.cards.push_back(cardOf(trace, findings, finding));
    return overview;
}

std::string encoded(const TimeOverview& overview)
{
    return encodeFields(overview);
}

std::string encoded(const FindingsOverview& overview)
{
    return encodeFields(overview);
}

} // namespace warpline
