// The part of Subscription that CUPTI calls on the program's threads, at their calls and as they make resources.

#include "capture/LaunchCallbacks.h"
#include "capture/collector/Endings.h"
#include "capture/collector/Snapshots.h"
#include "capture/collector/Subscription.h"
#include "capture/collector/ThisProcess.h"
#include "capture/collector/communication/MpiWatcher.h"

#include <algorithm>
#include <array>

namespace warpline {

void Subscription::enableCallbacks()
{
    const auto enable = [&](CUpti_CallbackDomain domain, std::span<const CUpti_CallbackId> ids,
                            std::string_view action) {
        for (const CUpti_CallbackId id : ids)
            m_cupti.check(m_cupti.enableCallback(1, m_subscriber, domain, id), action);
    };
    using Pair = std::array<CUpti_CallbackId, 2>;
    m_watcher.enable(m_subscriber);
    enable(CUPTI_CB_DOMAIN_RESOURCE, Pair{CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_STREAM_CREATED},
           "report new contexts and streams");
    enable(CUPTI_CB_DOMAIN_RESOURCE, GraphWatcher::callbacks, "report the nodes and edges of graphs");
    if (m_settings.gate != Gate::None) // The runtime's two calls go through these.
        enable(CUPTI_CB_DOMAIN_DRIVER_API,
               Pair{CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop},
               "report cudaProfilerStart");
    if (m_gate.watchesLaunches())
        enable(CUPTI_CB_DOMAIN_DRIVER_API,
               std::vector<CUpti_CallbackId>(launchCallbacks.begin(), launchCallbacks.end()), "report launches");
    if (!m_settings.nvtxRange.empty())
        enable(CUPTI_CB_DOMAIN_NVTX, RangeTrigger::callbacks(), "report NVTX ranges");
#if CUPTI_API_VERSION >= 20
    m_cupti.enableDomain(1, m_subscriber, CUPTI_CB_DOMAIN_STATE); // Before CUDA 12.2 there is none, and no harm.
#endif
}

// Between two calls a framework empties the processor's caches. What runs at each is marked hot, to lie in one page.
[[gnu::hot]] void Subscription::onCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                           const void* data) noexcept
{
    auto& own = *static_cast<Subscription*>(self);
    if (isForkedChild())
        return;
    if (own.m_isOver.load(std::memory_order_relaxed)) {
        dieOfDeferredSignal();
        return;
    }
    try {
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API)
            own.onCall(domain, id, *static_cast<const CUpti_CallbackData*>(data));
        else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
            own.onResource(id, *static_cast<const CUpti_ResourceData*>(data));
        else if (domain == CUPTI_CB_DOMAIN_NVTX)
            own.onNvtx(id, *static_cast<const CUpti_NvtxData*>(data));
#if CUPTI_API_VERSION >= 20
        if (domain == CUPTI_CB_DOMAIN_STATE && id != CUPTI_CBID_STATE_WARNING) {
            // This thread may be inside onBufferCompleted(), holding the journal's lock.
            const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
            const std::scoped_lock lock(own.m_notesMutex);
            own.m_cuptiErrors.insert(message ? message : "");
            own.m_cuptiIsGone = own.m_cuptiIsGone || id == CUPTI_CBID_STATE_FATAL_ERROR;
        }
#endif
    } catch (const std::exception& error) {
        own.warn(std::string("Records may be missing: ") + error.what() + ".");
    }
}

[[gnu::hot]] void Subscription::onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call)
{
    const CallId function = CallTable::idOf(domain, id);
    const CallFacts& facts = m_calls[function];
    if (call.callbackSite == CUPTI_API_ENTER) {
        snapshots::noteCall();
        // Also in a pause, since graphs are mostly built during a warm-up.
        constexpr std::uint32_t tracesConditionalNodes = 24; // CUDA 12.6
        if (m_cupti.loaded.version < tracesConditionalNodes &&
            std::string_view(call.functionName).find("GraphConditionalHandleCreate") != std::string_view::npos)
            warn("The program has graphs with conditional nodes. The kernels inside them are missing, and their time "
                 "shows as idle; they need the CUPTI of CUDA 12.6 or later.");
        if (facts.mayReachPeer)
            m_gate.addPeerCopies();
        if (!m_gate.admitCall(call.correlationId))
            return;
        if (m_operators)
            m_operators->onEnter(facts, call);
        if (m_collectives.awaitsLaunch() && facts.launchesKernel && call.symbolName && communicates(call.symbolName))
            m_collectives.onLaunch(call.correlationId);
        m_watcher.onEnter(function, call);
        return;
    }
    const bool isRecorded = m_watcher.onLeave(function, call);
    if (m_operators)
        m_operators->onLeave(facts);
    if (isRecorded)
        dieOfDeferredSignal();
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && m_settings.gate != Gate::None &&
        (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop))
        m_gate.set(Gatekeeper::Bar::ProfilerApi, id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
}

void Subscription::onNvtx(CUpti_CallbackId id, const CUpti_NvtxData& call)
{
    // Another thread may open or close such a range meanwhile.
    for (bool isSettled = !m_trigger.onCall(id, call); !isSettled;) {
        const bool isInside = m_trigger.isInside();
        m_gate.set(Gatekeeper::Bar::NvtxRange, !isInside);
        isSettled = isInside == m_trigger.isInside();
    }
}

void Subscription::onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource)
{
    if (std::uint32_t stream = 0;
        id == CUPTI_CBID_RESOURCE_STREAM_CREATED &&
        m_cupti.getStreamId(resource.context, resource.resourceHandle.stream, 0, &stream) == CUPTI_SUCCESS) {
        const std::scoped_lock lock(m_notesMutex);
        m_createdStreams.insert(stream);
    }
    // Also in a pause, since graphs are mostly built during a warm-up.
    if (const auto* graph = static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
        std::ranges::count(GraphWatcher::callbacks, id) > 0 && graph) {
        m_graphs.onCallback(id, *graph, threadId(), m_cupti.clock.now());
        if (m_operators)
            m_operators->onGraphNode(id, *graph);
    }
    if (id != CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        return;
    if (m_hasContext.exchange(true))
        m_gate.addPeerCopies();
    if (m_settings.switches.mpi) // Python may have imported it since CUDA started.
        watchMpi(m_collectives);
    if (m_settings.switches.unifiedMemory)
        std::call_once(m_unifiedMemoryEnabled, [&] { enableUnifiedMemory(); });
    if (std::uint32_t device = 0; m_settings.switches.samples) {
        m_cupti.check(m_cupti.getDeviceId(resource.context, &device), "tell which GPU to sample");
        m_samplers.begin(device);
    }
}

void Subscription::enableUnifiedMemory()
{
    std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
    for (std::uint32_t kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
         kind <= CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD; ++kind) {
        counters.push_back({CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
                            static_cast<CUpti_ActivityUnifiedMemoryCounterKind>(kind), 0, 1});
    }
    try {
        m_cupti.check(m_cupti.configureUnifiedMemory(counters.data(), static_cast<std::uint32_t>(counters.size())),
                      "count its faults and migrations here");
        m_gate.add(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    } catch (const Error& error) {
        warn(std::string("Unified memory was not recorded: ") + error.what() + ".");
    }
}

} // namespace warpline
