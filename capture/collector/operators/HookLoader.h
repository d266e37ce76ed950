#pragma once

#include "capture/pytorch/Hooks.h"

namespace warpline {

/// If this process has loaded PyTorch, builds its hooks unless that was done before, and starts them. What goes wrong
/// is told to the listener. Returns false only if there is no PyTorch yet.
bool startPyTorchHooks(const hooks::Listener& told);

} // namespace warpline
