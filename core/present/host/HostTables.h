#pragma once

#include "core/present/host/CallTree.h"
#include "core/present/tables/Table.h"

#include <iosfwd>

namespace warpline {

struct HostTable {
    Table table;
    std::vector<Event> examples; ///< A sample for each row.
};

/// A row for each thread, line and state. The line is the innermost of the user's own, or with all frames the innermost
/// of all. What a GPU waited for longest comes first.
HostTable hostLinesTable(const Trace& trace, const std::vector<HostTime>& times, const HostView& view);

/// A row for each node that has at least that share of the time. For people, names are indented.
HostTable callTreeTable(const CallTree& tree, double leastShare, bool isIndented);

/// A line for each stack, with its frames between semicolons and then its microseconds, as flame-graph tools read it.
void writeFoldedStacks(std::ostream& out, const CallTree& tree);

} // namespace warpline
