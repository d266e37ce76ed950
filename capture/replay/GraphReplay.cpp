#include "capture/replay/GraphReplay.h"

#include "capture/replay/GraphPieces.h"

#include <cupti.h>

#include <ranges>
#include <utility>

namespace warpline {
namespace {

thread_local bool isHandlingGraph = false;
thread_local std::unique_ptr<GraphPieces> piecesToRun;

/// A graph can be launched into another GPU's stream, and waiting for this context would then not wait for it.
bool isOfCurrentContext(CUstream stream)
{
    CUcontext current = nullptr;
    CUcontext own = nullptr;
    return WARPLINE_DRIVER(cuCtxGetCurrent, &current) == CUDA_SUCCESS &&
           WARPLINE_DRIVER(cuStreamGetCtx, stream, &own) == CUDA_SUCCESS && own == current;
}

void handleOnOwnThread(const std::function<void()>& work)
{
    onOwnThread([&] {
        isHandlingGraph = true;
        work();
    });
}

} // namespace

GraphReplay::GraphReplay(Replay& replay)
    : m_replay(replay), m_copies([&replay](const char* symbol) { return symbol && replay.wantsKernel(symbol); })
{
}

void GraphReplay::onCall(std::string_view function, const void* parameters, CUresult* result)
{
    if (!function.starts_with("cuGraph") || isHandlingGraph || (!m_replay.wantsNodes() && !piecesToRun))
        return;
    isHandlingGraph = true;
    const std::shared_ptr<void> leaving(nullptr, [](void*) { isHandlingGraph = false; });
    if (!function.starts_with("cuGraphLaunch")) {
        if (result && *result == CUDA_SUCCESS)
            m_copies.follow(function, parameters);
    } else if (result) {
        afterLaunch(*result);
    } else {
        // The driver takes the arguments from here once the callback has returned.
        auto& launch = *const_cast<cuGraphLaunch_params*>(static_cast<const cuGraphLaunch_params*>(parameters));
        beforeLaunch(launch.hGraph,
                     !launch.hStream && function.ends_with("_ptsz") ? CU_STREAM_PER_THREAD : launch.hStream);
    }
}

void GraphReplay::beforeLaunch(CUgraphExec& executable, CUstream stream)
{
    if (!LaunchCall::driverHasSymbols()) {
        for (const std::uint32_t index : m_replay.claimNodes())
            giveUp(index, "a driver before version 545 does not tell which kernel a node has");
        return;
    }
    const std::optional<GraphCopy> copy = m_copies.copyOf(executable);
    const std::optional<LaunchPlace> place =
        copy && isOfCurrentContext(stream) ? LaunchCall{.stream = stream}.place() : std::nullopt;
    if (!place)
        return;
    GraphPieces::Wanted wanted;
    for (const KernelNode& kernel : kernelNodesOf(copy->graph.get())) {
        if (const auto index =
                copy->disabled.contains(kernel.node) ? std::nullopt : m_replay.matchNode(kernel.call(), *place))
            wanted[kernel.node] = *index;
    }
    if (wanted.empty())
        return;
    try {
        if (copy->isStale)
            throw Error("the program has changed its executable graph in a way that cannot be followed");
        std::unique_ptr<GraphPieces> pieces;
        handleOnOwnThread([&] { pieces = std::make_unique<GraphPieces>(*copy, wanted); });
        executable = pieces->substitute();
        piecesToRun = std::move(pieces);
    } catch (const Error& error) {
        giveUp(wanted, error.what());
    }
}

void GraphReplay::afterLaunch(CUresult& result)
{
    const std::unique_ptr<GraphPieces> pieces = std::move(piecesToRun);
    if (!pieces)
        return;
    if (result == CUDA_SUCCESS)
        result = WARPLINE_DRIVER(cuCtxSynchronize, );
    if (result != CUDA_SUCCESS || !pieces->hasSubstituteRun()) {
        giveUp(pieces->wanted(), result != CUDA_SUCCESS ? "its launch failed" : "this driver ran the graph as a whole");
        return;
    }
    // Should the pieces not all run, the program must not take its graph for done.
    result = CUDA_ERROR_UNKNOWN;
    handleOnOwnThread([&] { result = pieces->run(Replay::announce); });
    if (result != CUDA_SUCCESS)
        throw Error("the graph failed when it was run in pieces, with CUDA error " + std::to_string(result));
}

void GraphReplay::giveUp(const GraphPieces::Wanted& wanted, const std::string& why)
{
    for (const std::uint32_t index : wanted | std::views::values)
        giveUp(index, why);
}

void GraphReplay::giveUp(std::uint32_t index, const std::string& why)
{
    ReplayResult result{index};
    problemOf(m_replay.plan().stage, result.measurement) = "The node could not be launched by itself: " + why + ".";
    m_replay.deliver(result);
}

} // namespace warpline
