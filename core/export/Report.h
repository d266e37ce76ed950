#pragma once

#include "core/export/TableWriter.h"
#include "core/model/Time.h"

#include <span>

namespace warpline {

class Trace;
struct Run;
struct Summary;

struct ReportOptions : OutputOptions {
    std::string by; ///< One of the report's groupings, or empty for its usual rows.
    Time shortestGap = 0;
    bool explains = false;
    std::optional<std::uint64_t> launch; ///< The id of the one kernel to tell of.
};

/// Something that `warpline report` prints.
struct Report {
    std::string_view name;
    std::string_view description;
    void (*write)(std::ostream& out, const Trace& trace, const ReportOptions& options);
    std::string_view groupings; ///< What `--by` may be, between bars.
};

std::span<const Report> allReports();
/// Throws if there is none of that name.
const Report& reportNamed(std::string_view name);

/// The summary as one row, and its devices.
Table summaryTable(const Summary& summary, const Run& run);
Table devicesTable(const Summary& summary);

} // namespace warpline
