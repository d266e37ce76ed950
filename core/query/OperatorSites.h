#pragma once

#include "core/model/Operators.h"
#include "core/query/HostStacks.h"

namespace warpline {

/// What the stacks of operators say, worked out once for each. For one thread.
class OperatorSites {
public:
    struct Site {
        StackId module = 0; ///< The frame of the innermost.
        bool isOptimizer = false;
    };

    explicit OperatorSites(const Trace& trace) : m_trace(trace), m_stacks(trace) {}

    Site siteOf(StackId stack);
    /// The innermost of the user's own frames; 0 if there is none.
    StackId ownFrameOf(StackId stack) { return m_stacks.gistOf(stack).own; }
    /// "model.py:12": of that frame, or else of the innermost. Empty if it has no line.
    std::string lineOf(StackId stack);
    /// "Llama.layers.3.mlp"; empty outside any module.
    const std::string& modulePathOf(StackId stack);
    /// The frames of the modules around it, the outermost first.
    std::vector<StackId> modulesOf(StackId stack);

private:
    const Trace& m_trace;
    HostStacks m_stacks;
    std::unordered_map<StackId, Site> m_sites{{0, {}}};
    std::unordered_map<StackId, std::string> m_paths; ///< By the frame of a module.
};

/// An operator's name; for one of XLA's ranges, that of its operation.
std::string operatorNameOf(const Trace& trace, const Signature& signature);

} // namespace warpline
