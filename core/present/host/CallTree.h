#pragma once

#include "core/analysis/host/HostTimes.h"
#include "core/model/HostSample.h"
#include "core/model/HostView.h"

namespace warpline {

/// Sampled stacks, merged. Top-down, the first level is threads; bottom-up, it is the innermost functions. A state
/// other than running counts as a function that the innermost one calls.
struct CallTree {
    enum class Kind : std::uint8_t { Root, Thread, OwnFunction, LibraryFunction, State };

    struct Node {
        Kind kind = Kind::Root;
        std::string name;
        std::string file; ///< Or library, without its folder.
        ThreadState state = ThreadState::Unknown;
        std::size_t parent = 0;
        std::size_t depth = 0;
        HostTime time; ///< With its children's.
        Time selfTotal = 0;
        Time selfIdle = 0;
        std::vector<std::size_t> children; ///< The costliest first.
    };

    HostView view;
    std::vector<Node> nodes{1}; ///< The root comes first.

    /// Its idle or its total time, as the view has it.
    Time weightOf(const HostTime& time) const { return view.isWaitedOnly ? time.idle : time.total; }
    /// All but the root, each before its children.
    std::vector<std::size_t> inOrder() const;
};

CallTree callTreeOf(const Trace& trace, const std::vector<HostTime>& times, const HostView& view);

} // namespace warpline
