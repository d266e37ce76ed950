#pragma once

#include "core/store/TraceFormat.h"
#include "core/store/TraceParts.h"

namespace warpline {

struct LastCommit {
    Directory directory;
    std::uint64_t end = 0;         ///< The offset after its footer.
    bool hasNewerSections = false; ///< A later release wrote some, which `directory` leaves out.
    std::vector<Section> leftOut;  ///< Those, and an older index.
};

/// The last intact commit of a trace file, without the sections that this release does not use. Throws DamagedData if
/// there is none, and Error if such a section is essential.
LastCommit findLastCommit(const File& file);

/// The record of a section, as it was encoded.
std::string payloadOf(const File& file, const Section& section);

/// Reads the sections that say where everything else lies. Throws DamagedData.
TraceParts readSections(File file, const Directory& directory);

/// The same for the last commit.
TraceParts readTraceFile(File file);

} // namespace warpline
