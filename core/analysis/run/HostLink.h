#pragma once

#include "core/store/Trace.h"

namespace warpline {

/// What copies between the host and a GPU go through.
struct HostLink {
    /// Pinned copies reach about this share of a link's peak.
    static constexpr double usualShare = 0.87;

    double peak = 0;     ///< In bytes a second.
    int assumedPcie = 0; ///< The generation, if the trace does not name the link.
};

HostLink hostLinkOf(const Trace& trace, const Gpu& gpu);

} // namespace warpline
