#include "core/present/reports/OperatorReports.h"

#include "core/present/operators/OperatorTables.h"
#include "core/present/operators/OperatorWords.h"
#include "core/present/operators/TensorTables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

namespace warpline {

void writeOperators(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    const OperatorTimes times = operatorTimesOf(trace);
    if (options.by == "total") {
        writeTable(out, operatorTotalsTable(times), options);
        return;
    }
    const bool isForPeople = options.format == Format::Table;
    if (const std::vector<std::string> notes =
            isForPeople ? notesOnOperators(trace, times) : std::vector<std::string>();
        !notes.empty()) {
        writeWrapped(out, "", fmt::to_string(fmt::join(notes, " ")), options);
        if (!hasOperators(trace))
            return;
        out << '\n';
    }
    constexpr std::array<std::string_view, 6> keys{"name", "shapes", "module", "layer", "pass", "line"};
    const auto by =
        static_cast<OperatorGrouping>(options.by.empty() ? 0 : std::ranges::find(keys, options.by) - keys.begin());
    writeTable(out, operatorsTable(trace, times, by, isForPeople).table, options);
}

void writeTensorMemory(std::ostream& out, const Trace& trace, const ReportOptions& options)
{
    const std::vector<TensorPeak> peaks = tensorPeaksOf(trace);
    if (options.format == Format::Table && !peaks.empty()) {
        for (const TensorPeak& peak : peaks)
            writeWrapped(out, "", sentenceOn(trace, peak), options);
        out << '\n';
    }
    writeTable(out, tensorHoldersTable(trace, peaks), options);
}

} // namespace warpline
