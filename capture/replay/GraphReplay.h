#pragma once

#include "capture/replay/GraphCopies.h"
#include "capture/replay/Replay.h"

namespace warpline {

/// Turns the wanted nodes of a graph into launches of their own, which are then measured like any other.
///
/// CUPTI does not run a graph that was instantiated before its counters started, and reports no error; nor does it
/// sample one. So such a launch is given a graph that does nothing, and the real one is run in pieces before the call
/// returns. Each node runs once, after all that it waits for.
class GraphReplay {
public:
    explicit GraphReplay(Replay& replay);

    /// For any callback of the driver, while the thread holds no other launch back.
    void onCall(const auto& call, bool isEntry)
    {
        onCall(call.functionName, call.functionParams,
               isEntry ? nullptr : const_cast<CUresult*>(static_cast<const CUresult*>(call.functionReturnValue)));
    }

private:
    /// `result` is null before the call.
    void onCall(std::string_view function, const void* parameters, CUresult* result);
    void beforeLaunch(CUgraphExec& executable, CUstream stream);
    void afterLaunch(CUresult& result);
    void giveUp(const std::map<CUgraphNode, std::uint32_t>& wanted, const std::string& why);
    void giveUp(std::uint32_t index, const std::string& why);

    Replay& m_replay;
    GraphCopies m_copies;
};

} // namespace warpline
