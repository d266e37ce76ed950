#pragma once

#include "core/export/nvprof/NvprofTable.h"
#include "core/store/Trace.h"

#include <initializer_list>

namespace warpline {

/// The part of a report that is about one process.
struct NvprofSection {
    std::ostream& out;
    const Trace& trace;
    const NvprofOptions& options;
    std::uint32_t process = 0;
    std::string banner; ///< "==1234== "

    std::vector<TrackId> tracksOf(std::initializer_list<TrackKind> kinds) const;
    /// "[CUDA memcpy HtoD]", or the name of a kernel or call.
    std::string nameOf(SignatureId id) const;
    /// "Tesla V100 (0)"
    std::string deviceName(std::uint32_t ordinal) const;
};

void writeNvprofSummaries(const NvprofSection& section);
void writeNvprofUnifiedMemory(const NvprofSection& section);
void writeNvprofMetrics(const NvprofSection& section);
void writeNvprofTrace(const NvprofSection& section);

} // namespace warpline
