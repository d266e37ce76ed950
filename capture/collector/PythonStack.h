#pragma once

#include "capture/stacks/PythonLayout.h"

#include <dlfcn.h>

#include <string>

namespace warpline {

/// For addresses that are known to be right.
class OwnMemory final : public Memory {
public:
    bool read(Address from, void* out, std::size_t size) override
    {
        std::memcpy(out, reinterpret_cast<const void*>(from), size); // NOLINT(performance-no-int-to-ptr)
        return true;
    }
};

inline Address ownWordAt(Address object, int offset)
{
    Address word = 0;
    OwnMemory().read(object + static_cast<Address>(offset), &word, sizeof word);
    return word;
}

template <typename Symbol>
Symbol exported(const char* name)
{
    return reinterpret_cast<Symbol>(::dlsym(RTLD_DEFAULT, name));
}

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

    const Python& python() const { return m_python; }
    /// The calling thread's; 0 if it has none, or the version is not known.
    Address threadState() const;

private:
    Python m_python = findOwnPython();
    int (*m_isInitialized)();
    Address (*m_threadState)();
};

} // namespace warpline
