#include "capture/collector/RecordDecoder.h"

#include "capture/collector/CallNames.h"
#include "capture/collector/Records.h"
#include "core/model/CuptiValues.h"
#include "core/model/Names.h"

#include <cstdlib>
#include <cstring>

namespace warpline {
namespace {

// Fields that later versions appended, read by offset so that older headers are enough to build with.
struct LaterField {
    std::uint32_t sinceVersion;
    std::size_t offset;
};

constexpr LaterField overheadCorrelation{22, sizeof(CUpti_ActivityOverhead)};   // CUDA 12.4
constexpr LaterField overheadData{22, sizeof(CUpti_ActivityOverhead) + 8};      // CUDA 12.4
constexpr LaterField syncJoinId{26, sizeof(CUpti_ActivitySynchronization)};     // CUDA 12.8
constexpr LaterField cudaEventJoinId{26, sizeof(CUpti_ActivityCudaEvent) + 24}; // CUDA 12.8
#if CUPTI_API_VERSION >= 26
static_assert(overheadCorrelation.offset == offsetof(CUpti_ActivityOverhead3, correlationId));
static_assert(overheadData.offset == offsetof(CUpti_ActivityOverhead3, overheadData));
static_assert(syncJoinId.offset == offsetof(CUpti_ActivitySynchronization2, cudaEventSyncId));
static_assert(cudaEventJoinId.offset == offsetof(CUpti_ActivityCudaEvent2, cudaEventSyncId));
#endif

template <typename Value>
Value readLater(const void* record, LaterField field, std::uint32_t version, Value otherwise)
{
    if (version >= field.sinceVersion)
        std::memcpy(static_cast<void*>(&otherwise), static_cast<const char*>(record) + field.offset, sizeof otherwise);
    return otherwise;
}

template <typename Record>
const Record& as(const CUpti_Activity& record)
{
    return reinterpret_cast<const Record&>(record);
}

std::uint32_t orZero(std::uint32_t id)
{
    return id == noCuptiId ? 0 : id;
}

std::string_view orEmpty(const char* text)
{
    return text ? text : "";
}

Track streamOf(const auto& work)
{
    return {.kind = TrackKind::Stream, .device = work.deviceId, .context = work.contextId, .stream = work.streamId};
}

Track syncTrack(std::uint32_t context, std::uint32_t stream)
{
    return {.kind = TrackKind::Synchronization, .context = orZero(context), .stream = orZero(stream)};
}

/// Calls on other threads may come between a CUDA event and its own call, but never this many with events of their own.
constexpr std::size_t mostAwaitingCall = 256;

} // namespace

void RecordDecoder::decodeWork(const auto& work, Signature signature, std::uint32_t correlation, std::uint64_t bytes)
{
    add(streamOf(work), signature, work.start, work.end,
        {.correlation = unwrap(correlation), .amount = bytes, .detail = work.graphNodeId});
}

void RecordDecoder::decodeCopy(const auto& copy, std::uint32_t correlation)
{
    decodeWork(copy, named(signatureOf(copy)), correlation, copy.bytes);
}

void RecordDecoder::decode(const CUpti_Activity& record)
{
    switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: decodeCall(as<CUpti_ActivityAPI>(record)); break;
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: decodeKernel(as<CUpti_ActivityKernel9>(record)); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
        const auto& copy = as<CUpti_ActivityMemcpy5>(record);
        decodeCopy(copy, copy.runtimeCorrelationId != 0 ? copy.runtimeCorrelationId : copy.correlationId);
        break;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
        const auto& copy = as<CUpti_ActivityMemcpyPtoP4>(record);
        decodeCopy(copy, copy.correlationId);
        break;
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& memset = as<CUpti_ActivityMemset4>(record);
        decodeWork(memset, named(signatureOf(memset)), memset.correlationId, memset.bytes);
        break;
    }
    case CUPTI_ACTIVITY_KIND_MEMORY2: decodeMemory(as<CUpti_ActivityMemory3>(record)); break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        decodeUnifiedMemory(as<CUpti_ActivityUnifiedMemoryCounter2>(record));
        break;
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: decodeSynchronization(as<CUpti_ActivitySynchronization>(record)); break;
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: decodeCudaEvent(as<CUpti_ActivityCudaEvent>(record)); break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD: decodeOverhead(as<CUpti_ActivityOverhead>(record)); break;
    case CUPTI_ACTIVITY_KIND_MARKER: decodeMarker(as<CUpti_ActivityMarker2>(record)); break;
    case CUPTI_ACTIVITY_KIND_MARKER_DATA: m_journal.add(attributesOf(as<CUpti_ActivityMarkerData>(record))); break;
    case CUPTI_ACTIVITY_KIND_NAME: decodeName(as<CUpti_ActivityName>(record)); break;
    case CUPTI_ACTIVITY_KIND_DEVICE: decodeDevice(as<CUpti_ActivityDevice4>(record)); break;
    case CUPTI_ACTIVITY_KIND_PCIE:
        if (const auto& pcie = as<CUpti_ActivityPcie>(record);
            pcie.type == CUPTI_PCIE_DEVICE_TYPE_GPU && pcie.linkWidth > 0)
            m_journal.add(pcieLink(static_cast<std::uint32_t>(pcie.id.devId), pcie.pcieGeneration, pcie.linkWidth));
        break;
    case CUPTI_ACTIVITY_KIND_NVLINK: m_nvLinks.push_back(nvLinkOf(as<CUpti_ActivityNvLink4>(record))); break;
    case CUPTI_ACTIVITY_KIND_CONTEXT: decodeContext(as<CUpti_ActivityContext>(record)); break;
    case CUPTI_ACTIVITY_KIND_STREAM: decodeStream(as<CUpti_ActivityStream>(record)); break;
    default: break; // Something else in the process has enabled a kind that we did not.
    }
}

void RecordDecoder::endBuffer(std::uint64_t droppedRecords)
{
    for (const Stream& stream : std::exchange(m_implicitStreams, {}))
        m_journal.add(stream);
    std::erase_if(m_nvLinks, [&](const NvLinkRecord& record) {
        const std::vector<Link> links = linksOf(record, m_devices);
        for (const Link& link : links)
            m_journal.add(link);
        return !links.empty();
    });
    if (droppedRecords > 0)
        m_journal.add(Loss{.kind = LossKind::Dropped, .count = droppedRecords, .noticedUnixNs = unixNow()});
    if (m_untimed > 0)
        m_journal.add(
            Loss{.kind = LossKind::Untimed, .count = std::exchange(m_untimed, 0), .noticedUnixNs = unixNow()});
    m_journal.flush();
}

void RecordDecoder::decodeCall(const CUpti_ActivityAPI& call)
{
    if (m_host.isOurThread(call.threadId))
        return;
    noteThread(call.threadId);
    const bool isRuntime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    const char* known =
        m_host.callbackName(isRuntime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call.cbid);
    const CallName name = parseCallName(orEmpty(known));

    Signature signature{.kind = isRuntime ? EventKind::RuntimeCall : EventKind::DriverCall, .result = call.returnValue};
    signature.name = known ? m_journal.intern(name.name) : m_journal.intern("call " + std::to_string(call.cbid));
    signature.resultName = m_journal.intern(resultName(signature.kind, call.returnValue));
    signature.set(Flag::PerThreadStream, name.perThreadStream);
    const CallNote note = m_host.noteOn(call);
    signature.stack = note.stack.empty() ? 0 : m_journal.intern(note.stack);
    const std::uint64_t correlation = unwrap(call.correlationId);
    add({.kind = isRuntime ? TrackKind::RuntimeApi : TrackKind::DriverApi, .thread = call.threadId}, signature,
        call.start, call.end, {.correlation = correlation, .detail = note.stream});

    std::erase_if(m_awaitingCall, [&](const RecordedEvent& event) {
        if (event.correlation != call.correlationId)
            return false;
        add(event.track, named({.kind = EventKind::EventRecord}), call.start, call.end,
            {.correlation = correlation, .detail = event.joinId});
        return true;
    });
}

void RecordDecoder::decodeKernel(const CUpti_ActivityKernel9& kernel)
{
    Signature signature = signatureOf(kernel);
    signature.symbol = m_journal.intern(kernel.name ? kernel.name : "unnamed kernel");
    if (kernel.queued == 0 || kernel.submitted == 0 || kernel.graphId != 0) {
        decodeWork(kernel, signature, kernel.correlationId, 0);
        return;
    }
    signature.set(Flag::QueueTimes);
    const auto ahead = [&](std::uint64_t time) { return kernel.start - std::min(time, kernel.start); };
    add(streamOf(kernel), signature, kernel.start, kernel.end,
        {.correlation = unwrap(kernel.correlationId),
         .amount = ahead(kernel.submitted),
         .detail = ahead(kernel.queued)});
}

void RecordDecoder::decodeMemory(const CUpti_ActivityMemory3& memory)
{
    add({.kind = TrackKind::Memory, .device = orZero(memory.deviceId)}, named(signatureOf(memory)), memory.timestamp,
        memory.timestamp,
        {.correlation = unwrap(memory.correlationId), .amount = memory.bytes, .detail = memory.address});
}

void RecordDecoder::decodeUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& counter)
{
    const UnifiedMemoryEvent made =
        unifiedMemoryEvent({counter.counterKind,
                            counter.value,
                            {static_cast<Time>(counter.start), static_cast<Time>(counter.end)},
                            counter.address,
                            counter.srcId,
                            counter.dstId,
                            counter.flags});
    add(made.track, named(made.signature), counter.start, static_cast<std::uint64_t>(made.event.end), made.event);
}

void RecordDecoder::decodeSynchronization(const CUpti_ActivitySynchronization& sync)
{
    const bool hasEvent = sync.cudaEventId != noCuptiId;
    const auto joinId = readLater<std::uint64_t>(&sync, syncJoinId, m_host.cuptiVersion, sync.cudaEventId);
    add(syncTrack(sync.contextId, sync.streamId), named({.kind = EventKind::Synchronization, .subtype = sync.type}),
        sync.start, sync.end, {.correlation = unwrap(sync.correlationId), .detail = hasEvent ? joinId : 0});
}

void RecordDecoder::decodeCudaEvent(const CUpti_ActivityCudaEvent& event)
{
    if (m_awaitingCall.size() == mostAwaitingCall)
        m_awaitingCall.erase(m_awaitingCall.begin());
    m_awaitingCall.push_back({syncTrack(event.contextId, event.streamId), event.correlationId,
                              readLater<std::uint64_t>(&event, cudaEventJoinId, m_host.cuptiVersion, event.eventId)});
}

void RecordDecoder::decodeOverhead(const CUpti_ActivityOverhead& overhead)
{
    // CUPTI leaves this for us to free.
    std::free(readLater<void*>(&overhead, overheadData, m_host.cuptiVersion, nullptr));
    const std::uint32_t thread =
        overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD ? overhead.objectId.pt.threadId : 0;
    if (thread != 0 && (m_host.isOurThread(thread) || m_host.isDeliveringThread(thread)))
        return;
    const OverheadKind kind = overheadKindOfCupti(overhead.overheadKind);
    add({.kind = TrackKind::Overhead},
        named({.kind = EventKind::Overhead, .subtype = static_cast<std::uint32_t>(kind)}), overhead.start, overhead.end,
        {.correlation = unwrap(readLater<std::uint32_t>(&overhead, overheadCorrelation, m_host.cuptiVersion, 0)),
         .detail = thread});
}

void RecordDecoder::decodeMarker(const CUpti_ActivityMarker2& marker)
{
    if (marker.timestamp == 0) {
        ++m_untimed;
        return;
    }
    RangePart part{.id = marker.id, .stage = stageOf(marker), .time = static_cast<Time>(marker.timestamp)};
    if (part.stage != RangeStage::End) {
        noteThread(marker.objectId.pt.threadId);
        part.name = m_journal.intern(orEmpty(marker.name));
        part.track = m_journal.intern(Track{.kind = TrackKind::Nvtx,
                                            .thread = marker.objectId.pt.threadId,
                                            .name = m_journal.intern(orEmpty(marker.domain))});
    }
    m_journal.add(part);
}

void RecordDecoder::decodeName(const CUpti_ActivityName& name)
{
    if (const std::optional<Label> label = labelOf(name)) {
        if (label->object == Labelled::Thread)
            m_namedThreads.insert(name.objectId.pt.threadId);
        m_journal.add(*label);
    }
}

void RecordDecoder::decodeDevice(const CUpti_ActivityDevice4& device)
{
    if (device.isCudaVisible != 0)
        m_journal.add(m_newDevices.emplace_back(m_devices.emplace_back(deviceOf(device))));
}

void RecordDecoder::decodeContext(const CUpti_ActivityContext& context)
{
    // The streams that came before their context are the driver's own.
    std::erase_if(m_implicitStreams, [&](const Stream& stream) { return stream.context == context.contextId; });
    m_journal.add(Stream{.context = context.contextId, .id = context.nullStreamId, .kind = StreamKind::LegacyDefault});
}

void RecordDecoder::decodeStream(const CUpti_ActivityStream& stream)
{
    Stream described{.context = stream.contextId,
                     .id = stream.streamId,
                     .kind = streamKindOfFlag(stream.flag),
                     .priority = static_cast<std::int32_t>(stream.priority)};
    const bool isProgramsOwn = m_host.programCreatedStream(stream.streamId);
    if (described.kind == StreamKind::Blocking && !isProgramsOwn) {
        // CUPTI has no flag for a per-thread default stream. It is a blocking one that appears of itself.
        described.kind = StreamKind::PerThreadDefault;
        m_implicitStreams.push_back(described);
        return;
    }
    m_journal.add(described);
}

void RecordDecoder::add(const Track& track, const Signature& signature, std::uint64_t start, std::uint64_t end,
                        Event rest)
{
    if (start == 0 || end < start) {
        ++m_untimed;
        return;
    }
    rest.start = static_cast<Time>(start);
    rest.end = static_cast<Time>(end);
    rest.track = m_journal.intern(track);
    rest.signature = m_journal.intern(signature);
    m_journal.add(rest);
}

Signature RecordDecoder::named(Signature signature)
{
    signature.name = m_journal.intern(standardName(signature));
    return signature;
}

void RecordDecoder::noteThread(std::uint32_t thread)
{
    if (!m_namedThreads.insert(thread).second)
        return;
    if (const std::string name = m_host.threadName(thread); !name.empty())
        m_journal.add(Label{.object = Labelled::Thread, .id = thread, .text = name});
}

/// CUPTI's correlation ids have 32 bits and wrap. This gives the 64-bit one that is nearest to the newest so far.
std::uint64_t RecordDecoder::unwrap(std::uint32_t correlation)
{
    if (correlation == 0)
        return 0;
    const auto ahead = static_cast<std::int32_t>(correlation - static_cast<std::uint32_t>(m_newestCorrelation));
    const std::int64_t nearest = static_cast<std::int64_t>(m_newestCorrelation) + ahead;
    const std::uint64_t unwrapped = nearest > 0 ? static_cast<std::uint64_t>(nearest) : correlation;
    m_newestCorrelation = std::max(m_newestCorrelation, unwrapped);
    return unwrapped;
}

} // namespace warpline
