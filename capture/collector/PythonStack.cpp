#include "capture/collector/PythonStack.h"

#include "capture/stacks/PythonCode.h"

#include <dlfcn.h>

namespace warpline {
namespace {

/// For addresses that are known to be right.
class OwnMemory final : public Memory {
public:
    bool read(Address from, void* out, std::size_t size) override
    {
        std::memcpy(out, reinterpret_cast<const void*>(from), size); // NOLINT(performance-no-int-to-ptr)
        return true;
    }
};

template <typename Symbol>
Symbol exported(const char* name)
{
    return reinterpret_cast<Symbol>(::dlsym(RTLD_DEFAULT, name));
}

} // namespace

Python findOwnPython()
{
    const auto version = exported<const char* (*)()>("Py_GetVersion");
    return version ? Python::find(Python::minorVersionIn(version()), exported<Address>) : Python();
}

PythonStack::PythonStack()
    : m_isInitialized(exported<int (*)()>("Py_IsInitialized")),
      m_threadState(exported<Address (*)()>("PyGILState_GetThisThreadState"))
{
}

std::string PythonStack::take() const
{
    constexpr int mostFrames = 24;
    std::string stack;
    if (!m_python || m_isInitialized() == 0)
        return stack;
    OwnMemory memory;
    int count = 0;
    m_python.forEachFrame(memory, m_threadState(), 2 * mostFrames, [&](const Python::Frame& frame) {
        if (const auto described = count < mostFrames ? describePythonFrame(memory, m_python, frame) : std::nullopt) {
            appendFrame(stack, *described);
            ++count;
        }
    });
    return stack;
}

} // namespace warpline
