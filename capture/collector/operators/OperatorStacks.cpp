#include "capture/collector/operators/OperatorStacks.h"

#include "capture/pytorch/Hooks.h"
#include "capture/stacks/PythonCode.h"
#include "core/model/Operators.h"

namespace warpline {
namespace {

using hooks::mixedHash;

constexpr int mostOperatorFrames = 160;

} // namespace

Address OperatorStacks::innermostFrame() const
{
    OwnMemory memory;
    const Address thread = m_own.threadState();
    return thread == 0 ? 0 : m_own.python().innermostFrame(memory, thread);
}

Address OperatorStacks::moduleOf(Address frame) const
{
    return ownWordAt(frame, m_own.python().layout->firstLocal()) & ~Python::tagBits;
}

std::uint64_t OperatorStacks::position() const
{
    const Address frame = innermostFrame();
    return frame == 0 ? 0 : mixedHash(frame, ownWordAt(frame, m_own.python().layout->frame.position));
}

std::uint64_t OperatorStacks::hash() const
{
    OwnMemory memory;
    const Address moduleCall = m_moduleCall.load(std::memory_order_relaxed);
    std::uint64_t hash = 0;
    m_own.python().forEachFrame(memory, m_own.threadState(), mostOperatorFrames, [&](const Python::Frame& frame) {
        if (frame.code == 0)
            return;
        // With its file, since the address of code that was generated may be used again.
        hash = mixedHash(mixedHash(hash, frame.code ^ (frame.position << 20)),
                         ownWordAt(frame.code, m_own.python().layout->code.file));
        if (frame.code == moduleCall)
            hash = mixedHash(hash, moduleOf(frame.address));
    });
    return hash;
}

OperatorStacks::Taken OperatorStacks::take(KnownFrames& known, ModuleNames::MayWait mayWait)
{
    OwnMemory memory;
    std::vector<StackFrame> frames;
    std::vector<Address> modules;
    std::vector<std::size_t> placesOfModules;
    m_own.python().forEachFrame(memory, m_own.threadState(), mostOperatorFrames, [&](const Python::Frame& frame) {
        std::optional<StackFrame> described = describePythonFrame(memory, m_own.python(), frame);
        if (described && !described->file.ends_with("torch/nn/modules/module.py")) {
            frames.push_back(std::move(*described));
        } else if (described && described->function == "_wrapped_call_impl" && moduleOf(frame.address) != 0) {
            m_moduleCall = frame.code;
            modules.insert(modules.begin(), moduleOf(frame.address));
            placesOfModules.insert(placesOfModules.begin(), frames.size());
            frames.push_back({.library = std::string(StackFrame::python)});
        }
    });
    Taken taken;
    for (std::size_t index = 0; const std::string& path : m_modules.pathsOf(modules, mayWait)) {
        taken.hasAllPaths = taken.hasAllPaths && !path.empty();
        frames[placesOfModules[index]].function =
            std::string(moduleFramePrefix) + (path.empty() ? m_modules.classOf(modules[index]) : path);
        ++index;
    }
    taken.frames.reserve(frames.size());
    for (StackFrame& frame : frames) {
        std::shared_ptr<const StackFrame>& entry = known[{frame.function, frame.file, frame.line}];
        taken.frames.push_back(entry = entry ? entry : std::make_shared<const StackFrame>(std::move(frame)));
    }
    return taken;
}

} // namespace warpline
