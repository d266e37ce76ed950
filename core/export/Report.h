#pragma once

#include "core/export/TableWriter.h"

#include <span>

namespace warpline {

class Trace;

/// Something that `warpline report` prints.
struct Report {
    std::string_view name;
    std::string_view description;
    void (*write)(std::ostream& out, const Trace& trace, const OutputOptions& options);
};

std::span<const Report> allReports();
/// Throws if there is none of that name.
const Report& reportNamed(std::string_view name);

} // namespace warpline
