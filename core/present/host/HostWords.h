#pragma once

#include "core/analysis/host/Blame.h"
#include "core/present/tables/Table.h"

namespace warpline {

/// "data.py:11", or without a line "libtorch.so".
std::string lineOrLibraryOf(const Trace& trace, StackId site);
/// "`augment` (data.py:11)"; for no site, "many functions".
std::string siteWords(const Trace& trace, StackId site);

/// Goes on from "the thread was ": "reading or writing a file", "compiling (Triton)".
std::string doingWords(const Trace& trace, const HostSpot& spot);

/// "sleeping in `wait` (a.py:3)", and what it waited for.
std::string blameWords(const Trace& trace, const HostBlame& blame);

/// "process 412 (pt_data_worker)" or "thread 77", as seen from the thread of the sample `from`.
std::string otherThreadWords(const Trace& trace, const Event& sample, const Event& from);

/// What reports say of the first blame, or of none. Only the first three columns have titles, and only if `isShown`.
std::vector<Column> blameColumns(bool isShown);
Table::Row blameCells(const Trace& trace, std::span<const HostBlame> blames);

/// Why the trace has no host samples, or what they lack, in whole sentences.
std::vector<std::string> notesOnHostSamples(const Trace& trace);

} // namespace warpline
