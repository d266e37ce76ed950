#pragma once

#include "core/model/TracePart.h"
#include "core/query/Signatures.h"
#include "core/store/PassWriter.h"

#include <memory>

namespace warpline {

/// The GPU's times are converted to the CPU's clock, and are normally right to within this.
constexpr Time clockTolerance = 50 * microsecond;

/// What a pass works on. While a trace is being built, it has its events and tables but no views or totals yet.
struct PassContext {
    const Trace& trace;
    Time shift = 0;  ///< To be subtracted from every time that is written.
    TimeRange scope; ///< For an excerpt, which is cut from a `trace` that has the results of all passes.
    Signatures& signatures;
    PassWriter& out;
    const StepChoice& steps;

    /// Where the GPU of some work is in Trace::gpus().
    std::size_t gpuIndexOf(const Event& work) const
    {
        return static_cast<std::size_t>(trace.gpuOf(work.track) - trace.gpus().data());
    }
};

/// Works something out from a whole trace once, in bounded memory, to be stored with it. From its making to its
/// finish(), it may run on a thread of its own, beside the other passes.
class Pass {
public:
    Pass() = default;
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    virtual ~Pass() = default;

    /// If so, it gets all work that starts in its scope, in order. Passes share that walk, and the search for calls.
    virtual bool followsWork() const { return false; }
    /// `call` launched it, and is null if the trace lacks that.
    virtual void addWork(const Event& /*work*/, const Event* /*call*/) {}
    virtual void finish() = 0;
};

struct PassKind {
    PassId id = 0;             ///< Stored in files: never change or reuse one.
    std::uint32_t version = 0; ///< Raise it whenever the result changes. Stored results of others are not used.
    std::unique_ptr<Pass> (*make)(const PassContext& context) = nullptr;
    /// Throws DamagedData if its stored facts are impossible. Null if it has none.
    void (*check)(const Trace& trace) = nullptr;
};

template <typename Made>
std::unique_ptr<Pass> makePass(const PassContext& context)
{
    return std::make_unique<Made>(context);
}

/// A view of the whole card, for a GPU that has streams.
inline Track viewOfGpu(const Catalog& catalog, const Gpu& gpu, TrackKind kind)
{
    const Track& stream = catalog.tracks.at(gpu.streams.at(0));
    return {.kind = kind, .process = stream.process, .device = stream.device};
}

} // namespace warpline
