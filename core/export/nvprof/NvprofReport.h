#pragma once

// nvprof's tables, with its columns, units and banners, for the scripts that parse them. docs/nvprof.md lists where
// they differ from the original's.

#include <iosfwd>
#include <string>

namespace warpline {

class Trace;

enum class NvprofUnit { Auto, ByColumn, Seconds, Milliseconds, Microseconds, Nanoseconds };

struct NvprofOptions {
    bool gpuSummary = false;
    bool apiSummary = false;
    bool summaryPerGpu = false;
    bool gpuTrace = false;
    bool apiTrace = false;
    bool metrics = false;
    bool csv = false;
    bool demangle = true;
    NvprofUnit unit = NvprofUnit::Auto;
    bool isFromRun = false; ///< The banners then name the process and its command.

    bool wantsSummary() const { return gpuSummary || apiSummary || summaryPerGpu; }
    bool wantsTrace() const { return gpuTrace || apiTrace; }
};

/// A result for each process. With no table chosen, both summaries.
void writeNvprofReport(std::ostream& out, const Trace& trace, NvprofOptions options);

} // namespace warpline
