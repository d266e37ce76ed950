#pragma once

#include "capture/collector/CallTable.h"
#include "capture/collector/Cupti.h"
#include "capture/collector/Gatekeeper.h"
#include "capture/collector/operators/OperatorLog.h"
#include "capture/pytorch/Hooks.h"

#include <array>

namespace warpline {

/// Records PyTorch's operators and tensor memory, and when each node of a graph was captured. There is one in a process
/// at most, and it is never destroyed.
class OperatorWatcher {
public:
    OperatorWatcher(const Cupti& cupti, const Gatekeeper& gate, const CaptureSettings& settings);

    /// Starts the hooks if PyTorch is loaded. Otherwise launches try again, once a second.
    void begin() { lookForPyTorch(); }
    /// For a program that runs on.
    void end() { m_isOver = true; }

    // From CUPTI's callbacks. Python can launch a kernel outside any operator, as for Triton. Such a launch becomes an
    // operator, so that it has a line.
    void onEnter(const CallFacts& facts, const CUpti_CallbackData& call);
    void onLeave(const CallFacts& facts);
    void onGraphNode(CUpti_CallbackId id, const CUpti_GraphData& graph);
    void onNewNodeId(std::uint64_t before, std::uint64_t after);

    /// On the thread that writes.
    void writeDown(JournalWriter& journal);

private:
    static const hooks::Listener& listener();

    std::uint64_t now() const;
    void lookForPyTorch();
    /// As hooks::Listener::enter().
    bool enter(const hooks::Operator& call, bool isLaunch);
    /// Null if it is new and not described.
    std::shared_ptr<const OperatorForm> formOf(OperatorLog::Lane& lane, const hooks::Operator& call, bool hasStack,
                                               bool isLaunch);
    void leave(const void* identity);
    void addMemory(hooks::Memory action, std::uint32_t device, std::uint64_t address, std::uint64_t bytes);

    const Cupti& m_cupti;
    const Gatekeeper& m_gate;
    const bool m_isTimed; ///< By --delay or --duration.
    OperatorStacks m_stacks;
    OperatorLog m_log;
    std::array<std::shared_ptr<const OperatorForm>, 6> m_memoryForms; ///< By action.
    std::shared_ptr<const OperatorForm> m_nodeForm;
    std::atomic<bool> m_isOver = false;
    std::atomic<bool> m_hasPyTorch = false;
    std::atomic<Time> m_nextLook = 0;

    std::mutex m_mutex; ///< For the last two.
    std::unordered_map<std::uint64_t, LoggedOperator> m_nodes;
    std::vector<std::string> m_warnings;
};

} // namespace warpline
