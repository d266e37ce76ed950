#pragma once

#include "capture/stacks/PythonLayout.h"

#include <string>

namespace warpline {

/// The interpreter of this process, if it has one that is known.
Python findOwnPython();

/// Reads the Python frames of the calling thread.
///
/// It does not take the interpreter's lock, which frameworks let go of around CUDA calls. None is needed: while a
/// thread is in here, nothing changes its own frames, and they keep their code alive.
class PythonStack {
public:
    PythonStack();

    /// As a stored call stack. Empty if this thread runs no Python, or if the version is not known.
    std::string take() const;

private:
    Python m_python = findOwnPython();
    int (*m_isInitialized)();
    Address (*m_threadState)();
};

} // namespace warpline
