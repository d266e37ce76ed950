#pragma once

#include "capture/collector/PythonStack.h"
#include "capture/collector/operators/ModuleNames.h"
#include "core/model/CallStack.h"

#include <atomic>
#include <map>
#include <memory>

namespace warpline {

/// The Python stacks of operators, with a frame for each module. Reading names and lines takes microseconds, so a stack
/// is known again by a hash of its frames' addresses.
class OperatorStacks {
public:
    using Frames = std::vector<std::shared_ptr<const StackFrame>>; ///< The innermost first.

    /// What one thread remembers, so that stacks share their frames.
    using KnownFrames =
        std::map<std::tuple<std::string, std::string, std::uint32_t>, std::shared_ptr<const StackFrame>>;

    struct Taken {
        Frames frames;
        bool hasAllPaths = true; ///< If not, some modules go by their classes, and a later try may know better.
    };

    // All are about the calling thread.

    /// Changes whenever its Python code has gone on; 0 if it runs none.
    std::uint64_t position() const;
    std::uint64_t hash() const;
    Taken take(KnownFrames& known, ModuleNames::MayWait mayWait);

private:
    Address innermostFrame() const;
    Address moduleOf(Address frame) const;

    PythonStack m_own;
    ModuleNames m_modules{m_own.python()};
    std::atomic<Address> m_moduleCall = 0; ///< The code of Module.__call__, once it has been seen.
};

} // namespace warpline
