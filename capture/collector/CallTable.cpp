#include "capture/collector/CallTable.h"

#include "core/base/Matching.h"
#include "core/model/CallRole.h"
#include "core/model/Names.h"

#include <algorithm>

namespace warpline {
namespace {

/// Both APIs have much the same names after their prefixes.
std::string_view stemOf(std::string_view name)
{
    name.remove_prefix(std::min(name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), name.size()));
    return name;
}

CallFacts::Takes parametersOf(std::string_view stem, CallRole role)
{
    using enum CallFacts::Takes;
    if (role == CallRole::HostFunction || isAnyOf(stem, {"StreamSynchronize", "StreamQuery"}))
        return Stream;
    if (isAnyOf(stem, {"EventSynchronize", "EventQuery"}))
        return Event;
    if (isAnyOf(stem, {"EventRecord", "EventRecordWithFlags"}))
        return EventAndStream;
    return stem == "StreamWaitEvent" ? StreamAndEvent : Nothing;
}

/// A name that matches needlessly costs some speed, and one that is missed loses copies.
bool mayReachPeer(std::string_view stem)
{
    return containsAny(stem, {"Advise", "BufferObject", "EGL", "GraphAddNode", "Graphics", "Import", "Ipc",
                              "MemAllocNode", "MemMap", "MemPool", "Multicast", "Peer", "Prefetch"});
}

CallFacts factsOf(std::string_view callbackName, const CaptureSwitches& switches)
{
    const CallName call = parseCallName(callbackName);
    const std::string_view stem = stemOf(call.name);
    const CallRole role = roleOfCall(call.name);
    const bool isPoll = isAnyOf(stem, {"EventQuery", "StreamQuery"});
    const bool launches = role == CallRole::Launch || role == CallRole::GraphLaunch || role == CallRole::AsyncCopy;
    const bool mayBlock = isCopy(role) || isSynchronize(role) || role == CallRole::Allocate || role == CallRole::Free;
    CallFacts facts{.kept = CallFacts::Kept::Always,
                    .takes = parametersOf(stem, role),
                    .perThreadStream = call.perThreadStream,
                    .queuesWork = launches || isCopy(role),
                    .launchesKernel = role == CallRole::Launch && stem.starts_with("Launch"),
                    .isHostFunction = role == CallRole::HostFunction,
                    .waits = isSynchronize(role) || isPoll || stem == "StreamWaitEvent",
                    .returnsResult = !(call.name.starts_with("cuda") &&
                                       isAnyOf(stem, {"CreateChannelDesc", "GetErrorName", "GetErrorString"})),
                    .mayReachPeer = mayReachPeer(stem),
                    .name = std::string(call.name)};
    if (!switches.queries && (isPoll || isMereQuery(callbackName)))
        facts.kept = isPoll ? CallFacts::Kept::UnlessNotReady : CallFacts::Kept::Never;
    if ((switches.launchSites && launches) || (switches.callSites && facts.isHostFunction))
        facts.stack = CallFacts::Stack::Always;
    else if (switches.callSites && mayBlock)
        facts.stack = call.name.ends_with("Async") ? CallFacts::Stack::IfSlow : CallFacts::Stack::Always;
    return facts;
}

} // namespace

// A list and no rule, since some calls with Get in their names load code or start the driver.
bool isMereQuery(std::string_view callbackName)
{
    const std::string_view stem = stemOf(parseCallName(callbackName).name);
    return beginsWithAny(stem,
                         {"CtxGet", "FuncGet", "GetDriverEntryPoint", "GetError", "KernelGetAttribute", "KernelGetName",
                          "KernelGetParam", "Occupancy", "PointerGet", "StreamGet", "TensorMapEncode"}) ||
           isAnyOf(stem, {"CreateChannelDesc",
                          "CtxPopCurrent",
                          "CtxPushCurrent",
                          "CtxSetCurrent",
                          "DeviceGet",
                          "DeviceGetAttribute",
                          "DeviceGetStreamPriorityRange",
                          "DevicePrimaryCtxGetState",
                          "DriverGetVersion",
                          "GetDevice",
                          "GetExportTable",
                          "GetKernel",
                          "GetLastError",
                          "GetProcAddress",
                          "ModuleGetLoadingMode",
                          "PeekAtLastError",
                          "PopCallConfiguration",
                          "PushCallConfiguration",
                          "RuntimeGetVersion",
                          "StreamIsCapturing",
                          "ThreadExchangeStreamCaptureMode"});
}

CallTable::CallTable(const std::function<const char*(CUpti_CallbackDomain, CUpti_CallbackId)>& nameOf,
                     const CaptureSwitches& switches)
    : m_facts(std::size_t{2} * idsPerApi)
{
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
        for (CUpti_CallbackId id = 1; id < idsPerApi; ++id) {
            if (const char* name = nameOf(domain, id))
                m_facts[idOf(domain, id)] = factsOf(name, switches);
        }
    }
}

} // namespace warpline
