#pragma once

// What the libFuzzer targets and the seeded mutation test share.

#include <string>
#include <string_view>
#include <vector>

namespace warpline::test {

/// Whole files for "trace", "journal", "nvprof", "session", "nsight", "pytorch" or "table". In a program that links
/// this, traces are written almost without compression, so that a changed byte reaches a field and not just zstd.
std::vector<std::string> seedsFor(std::string_view reader);

/// Opens a file with these bytes and uses it as the reports and the window would. Checksums in Warpline's own formats
/// are put right first. Returns whether all went well; throws anything but an Error that names the file.
bool exercise(std::string bytes);

} // namespace warpline::test
