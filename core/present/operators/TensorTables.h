#pragma once

#include "core/analysis/operators/TensorPeaks.h"
#include "core/present/tables/Table.h"

namespace warpline {

/// Who holds the memory at each peak.
Table tensorHoldersTable(const Trace& trace, const std::vector<TensorPeak>& peaks);

/// "GPU 0 has most in tensors at 1.2 s: ...", or that it ran out of memory.
std::string sentenceOn(const Trace& trace, const TensorPeak& peak);

/// "aten::softmax at model.py:12 (3 GiB), ..."
std::string largestHoldersOf(const Trace& trace, const TensorPeak& peak);

} // namespace warpline
