#pragma once

// The tables that an export has of operators. docs/other-tools.md has their columns.

#include "core/present/tables/Table.h"

namespace warpline {

class Trace;

/// A row for each call, in order of end.
Table operatorCallsTable(const Trace& trace);
/// A row for each piece of work that has an operator.
Table operatorWorkTable(const Trace& trace);
Table argumentsTable(const Trace& trace);
Table stacksTable(const Trace& trace);

} // namespace warpline
