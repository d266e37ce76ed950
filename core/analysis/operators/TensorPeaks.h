#pragma once

#include "core/base/Progress.h"
#include "core/model/Operators.h"
#include "core/store/Trace.h"

namespace warpline {

/// The tensors that operators of one name allocated at one place.
struct TensorHolder {
    std::optional<SignatureId> outermost; ///< The operator; nothing outside any.
    StackId stack = 0;
    TrainingPass pass = TrainingPass::None;
    bool isEarlier = false; ///< They were there when the recording began.
    std::uint64_t tensors = 0;
    std::uint64_t bytes = 0;
};

/// When a process had most in tensors on one device, or where it ran out of memory for good.
struct TensorPeak {
    Event event; ///< The allocation that reached it, or that failed.
    bool isOutOfMemory = false;
    std::uint64_t allocated = 0;
    std::uint64_t reserved = 0;
    std::vector<TensorHolder> holders; ///< The largest first.
};

bool hasTensorMemory(const Trace& trace);
/// Whether an allocation failed in a run that did not end well. Libraries often try one, and make do with less.
bool ranOutOfMemory(const Trace& trace);

/// One for each process and device that allocated within the trace's scope.
std::vector<TensorPeak> tensorPeaksOf(const Trace& trace, const Progress& progress = {});

} // namespace warpline
