#pragma once

#include "core/protocol/RecordProtocol.h"

#include <cupti_callbacks.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace warpline {

/// Numbers the functions of both APIs.
using CallId = std::uint16_t;

/// How the calls of one function are recorded.
struct CallFacts {
    enum class Kept : std::uint8_t { Never, UnlessNotReady, Always };
    enum class Stack : std::uint8_t { Never, IfSlow, Always };
    /// What its first parameters are, if they matter.
    enum class Takes : std::uint8_t { Nothing, Stream, Event, StreamAndEvent, EventAndStream };

    Kept kept = Kept::Never;
    Stack stack = Stack::Never;
    Takes takes = Takes::Nothing;
    bool perThreadStream = false;
    bool queuesWork = false;
    bool launchesKernel = false; ///< So its callbacks have the kernel's name.
    bool isHostFunction = false;
    bool waits = false;
    bool returnsResult = true;
    bool mayReachPeer = false; ///< After it, a process with one context can have memory on another GPU.
    std::string name;          ///< As programmers write it.
};

/// Whether a function only asks the host's side of CUDA something, at no cost that a timeline could show.
bool isMereQuery(std::string_view callbackName);

class CallTable {
public:
    /// Twice what CUDA 13 has in either API.
    static constexpr std::uint32_t idsPerApi = 2048;

    /// `nameOf` gives CUPTI's name for a function, or null if there is none with that id.
    CallTable(const std::function<const char*(CUpti_CallbackDomain, CUpti_CallbackId)>& nameOf,
              const CaptureSwitches& switches);

    static constexpr CallId idOf(CUpti_CallbackDomain domain, CUpti_CallbackId id)
    {
        return static_cast<CallId>(id >= idsPerApi ? 0 : id + (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? idsPerApi : 0));
    }
    static constexpr bool isRuntime(CallId id) { return id >= idsPerApi; }

    const CallFacts& operator[](CallId id) const { return m_facts[id]; }

private:
    std::vector<CallFacts> m_facts;
};

} // namespace warpline
