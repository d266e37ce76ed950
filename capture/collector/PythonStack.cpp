#include "capture/collector/PythonStack.h"

#include "capture/stacks/PythonCode.h"

namespace warpline {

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

Address PythonStack::threadState() const
{
    return m_python && m_isInitialized() != 0 ? m_threadState() : 0;
}

std::string PythonStack::take() const
{
    constexpr int mostFrames = 24;
    std::string stack;
    if (!m_python)
        return stack;
    OwnMemory memory;
    int count = 0;
    m_python.forEachFrame(memory, threadState(), 2 * mostFrames, [&](const Python::Frame& frame) {
        if (const auto described = count < mostFrames ? describePythonFrame(memory, m_python, frame) : std::nullopt) {
            appendFrame(stack, *described);
            ++count;
        }
    });
    return stack;
}

} // namespace warpline
