#pragma once

#include "core/model/FrameRoles.h"
#include "core/store/Trace.h"

#include <set>
#include <unordered_map>

namespace warpline {

/// What sampled stacks say, worked out once for each frame and each caller. A StackId also stands for its innermost
/// frame here. For one thread.
class HostStacks {
public:
    struct Frame {
        std::string function;  ///< As functionOf() gives it.
        std::uint32_t key = 0; ///< The same for all lines of a function.
        bool isOwn = false;
        bool isPython = false;
        bool isCuda = false;
        bool isSystem = false;
        bool isTelling = false; ///< It has a name, and no underscore marks that as a detail.
        bool beginsWorker = false;
        bool isComprehension = false;
        HostActivity activity = HostActivity::Other;
    };

    struct Gist {
        StackId own = 0;    ///< The innermost of the user's own frames.
        StackId called = 0; ///< What that calls in a library.
        StackId python = 0; ///< The innermost of Python's.
        StackId named = 0;  ///< The innermost that is telling, and neither the system's nor CUDA's.
        HostActivity activity = HostActivity::Other;
        bool isInCuda = false;
    };

    explicit HostStacks(const Trace& trace) : m_trace(trace) {}

    const Frame& frameOf(StackId stack);
    const Gist& gistOf(StackId stack);

    /// The frame that stands for a stack: the innermost of the user's own, or else of Python's, of the named ones, or
    /// of all.
    StackId siteOf(StackId stack);
    /// The user's own frames, or else that one. This and the next two give the outermost first.
    std::vector<StackId> ownFrames(StackId stack);
    /// The same, with what the innermost calls.
    std::vector<StackId> foldedFrames(StackId stack);
    std::vector<StackId> allFrames(StackId stack);

private:
    const Trace& m_trace;
    std::unordered_map<std::uint32_t, Frame> m_frames;
    std::unordered_map<std::string, std::uint32_t> m_keys;
    std::unordered_map<StackId, Gist> m_gists{{0, {}}};
};

bool hasHostSamples(const Trace& trace);

/// The threads that have calls, ranges or operators, as the index of their process and their id.
std::set<std::pair<std::uint32_t, std::uint64_t>> tracedThreadsOf(const Catalog& catalog);

/// The innermost frame of a stack, which must have one.
inline StackFrame innermostOf(const Trace& trace, StackId stack)
{
    return trace.frame(trace.stackEntry(stack).frame);
}

} // namespace warpline
