#pragma once

#include <string_view>

namespace warpline {

class File;
class Import;

/// What PyTorch's profiler writes. `firstBytes` are after unpacking.
bool isKinetoTrace(std::string_view firstBytes);
/// Streams it, plain or under gzip.
void readKinetoTrace(const File& file, Import& import);

} // namespace warpline
