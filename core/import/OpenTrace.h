#pragma once

#include "core/store/Progress.h"
#include "core/store/Trace.h"

namespace warpline {

/// Opens anything that Warpline reads, recognised by its content: a trace, a journal, or a run's folder of journals.
/// What is not an indexed trace already is built into one in a scratch file; `path` itself is never changed.
std::shared_ptr<const Trace> openTrace(const std::string& path, const Progress& progress = {});

} // namespace warpline
