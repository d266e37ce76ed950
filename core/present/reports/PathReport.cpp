#include "core/present/reports/PathReport.h"

#include "core/present/path/PathTables.h"

#include <ostream>

namespace warpline {

void writePath(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    const Simulation simulation(trace);
    const bool isForPeople = options.format == Format::Table;
    std::string words = scopeOfPath(simulation);
    Table table;
    if (options.by == "overlap") {
        table = overlapTable(simulation).table;
    } else {
        std::vector<PathTime> times = pathTimesOf(simulation, simulation.path());
        words = sentenceOnPath(simulation, times) + (words.empty() ? "" : " " + words);
        table = pathTable(simulation, std::move(times), isForPeople).table;
    }
    if (isForPeople && !words.empty()) {
        writeWrapped(out, "", words, options);
        out << '\n';
    }
    writeTable(out, table, options);
}

} // namespace warpline
