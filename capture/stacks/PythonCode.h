#pragma once

#include "capture/stacks/PythonLayout.h"
#include "core/model/CallStack.h"

#include <optional>

namespace warpline {

/// The function, file and line that a frame is at. Nothing if it has no code object, as when it was read while it
/// changed.
std::optional<StackFrame> describePythonFrame(Memory& memory, const Python& python, const Python::Frame& frame);

/// What tells that description from any other, even once the code's address has been used again. It is far cheaper.
using PythonPlace = std::array<Address, 5>;
PythonPlace placeOfPythonFrame(Memory& memory, const Python& python, const Python::Frame& frame);

} // namespace warpline
