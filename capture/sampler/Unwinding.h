#pragma once

#include "capture/sampler/AddressSpace.h"

namespace warpline {

struct NativeFrame {
    const AddressSpace::Code* code = nullptr;
    Address instruction = 0; ///< Within the call, for all but the innermost.
    Address stack = 0;       ///< Its lowest address.
};

struct NativeStack {
    std::vector<NativeFrame> frames; ///< The innermost first.
    bool isWhole = false;
};

/// Without a frame pointer, as the kernel tells of a blocked thread, that is searched for where a function needs it.
NativeStack unwind(AddressSpace& space, Memory& memory, Registers registers);

} // namespace warpline
