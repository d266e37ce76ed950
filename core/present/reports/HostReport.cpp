#include "core/present/reports/HostReport.h"

#include "core/present/host/HostTables.h"
#include "core/present/host/HostWords.h"
#include "core/query/HostStacks.h"

#include <ostream>

namespace warpline {

void writeHost(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    constexpr double leastShareForPeople = 0.005;
    constexpr std::uint64_t linesForPeople = 25;
    const bool isForPeople = options.format == Format::Table && options.by != "folded";
    for (const std::string& note : isForPeople ? notesOnHostSamples(trace) : std::vector<std::string>())
        writeWrapped(out, "", note, options);
    if (isForPeople && !hasHostSamples(trace))
        return;
    const std::vector<HostTime> times = hostTimesOf(trace);
    HostView view = options.host;
    view.isBottomUp = options.by == "bottom-up";
    if (options.by == "folded") {
        writeFoldedStacks(out, callTreeOf(trace, times, view));
    } else if (options.by.empty() || options.by == "line") {
        ReportOptions output = options;
        if (isForPeople && options.by.empty())
            output.top = options.top.value_or(linesForPeople);
        writeTable(out, hostLinesTable(trace, times, view).table, output);
    } else {
        writeTable(
            out,
            callTreeTable(callTreeOf(trace, times, view), isForPeople ? leastShareForPeople : 0, isForPeople).table,
            options);
    }
}

} // namespace warpline
