#pragma once

namespace warpline {

/// How host samples are shown.
struct HostView {
    bool isWaitedOnly = false; ///< Only the time for which a GPU waited.
    bool hasAllFrames = false; ///< Otherwise a library shows only the function that the user's code calls.
    bool isBottomUp = false;

    bool operator==(const HostView&) const = default;
};

} // namespace warpline
