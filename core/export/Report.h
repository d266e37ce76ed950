#pragma once

#include "core/export/TableWriter.h"

#include <span>

namespace warpline {

class Trace;
struct Run;
struct Summary;

/// Something that `warpline report` prints.
struct Report {
    std::string_view name;
    std::string_view description;
    void (*write)(std::ostream& out, const Trace& trace, const OutputOptions& options);
};

std::span<const Report> allReports();
/// Throws if there is none of that name.
const Report& reportNamed(std::string_view name);

/// The summary as one row, and its devices.
Table summaryTable(const Summary& summary, const Run& run);
Table devicesTable(const Summary& summary);

} // namespace warpline
