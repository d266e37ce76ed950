#pragma once

#include "core/store/File.h"

namespace warpline {

class Import;

/// Reads a file of nvprof, the Visual Profiler, Nsight Systems or PyTorch. False if it is none of them.
bool readForeignFile(const File& file, Import& import);

} // namespace warpline
