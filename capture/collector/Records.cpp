#include "capture/collector/Records.h"

#include "core/model/CuptiValues.h"

namespace warpline {
namespace {

// The model numbers these as CUPTI does.
static_assert(static_cast<int>(CopyDirection::PeerToPeer) == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP);
static_assert(static_cast<int>(MemoryKind::ManagedStatic) == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC);
static_assert(static_cast<int>(SyncKind::Context) == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE);
static_assert(static_cast<int>(UnifiedMemoryKind::DeviceToDevice) ==
              CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD);

bool isSet(auto flags, CUpti_ActivityFlag flag)
{
    return (static_cast<std::uint32_t>(flags) & static_cast<std::uint32_t>(flag)) != 0;
}

Dim3 dim3Of(std::int32_t x, std::int32_t y, std::int32_t z)
{
    return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
}

std::optional<std::uint32_t> preferredCarveout(const CUpti_ActivityKernel9& kernel)
{
    if (kernel.isSharedMemoryCarveoutRequested != 0 && kernel.sharedMemoryCarveoutRequested <= 100)
        return std::uint32_t{kernel.sharedMemoryCarveoutRequested};
    switch (kernel.cacheConfig.config.requested) {
    case CU_FUNC_CACHE_PREFER_L1: return 0;
    case CU_FUNC_CACHE_PREFER_EQUAL: return 50;
    case CU_FUNC_CACHE_PREFER_SHARED: return 100;
    default: return std::nullopt;
    }
}

Signature copySignature(const auto& copy)
{
    Signature signature{.kind = EventKind::Copy,
                        .subtype = copy.copyKind,
                        .source = static_cast<MemoryKind>(copy.srcKind),
                        .destination = static_cast<MemoryKind>(copy.dstKind),
                        .graph = copy.graphId};
    signature.set(Flag::Asynchronous, isSet(copy.flags, CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC));
    return signature;
}

} // namespace

Signature signatureOf(const CUpti_ActivityKernel9& kernel)
{
    const std::optional<std::uint32_t> carveout = preferredCarveout(kernel);
    Signature signature{.kind = EventKind::Kernel,
                        .graph = kernel.graphId,
                        .launch = {.grid = dim3Of(kernel.gridX, kernel.gridY, kernel.gridZ),
                                   .block = dim3Of(kernel.blockX, kernel.blockY, kernel.blockZ),
                                   .cluster = {kernel.clusterX, kernel.clusterY, kernel.clusterZ},
                                   .registersPerThread = kernel.registersPerThread,
                                   .staticShared = static_cast<std::uint32_t>(kernel.staticSharedMemory),
                                   .dynamicShared = static_cast<std::uint32_t>(kernel.dynamicSharedMemory),
                                   .localPerThread = kernel.localMemoryPerThread,
                                   .sharedConfigured = kernel.sharedMemoryExecuted,
                                   .carveoutPercent = carveout.value_or(0),
                                   .maxActiveClusters = kernel.maxActiveClusters}};
    signature.set(Flag::HasCarveout, carveout.has_value());
    signature.set(Flag::Cooperative, isCooperativeLaunch(kernel.launchType));
    return signature;
}

Signature signatureOf(const CUpti_ActivityMemcpy5& copy)
{
    return copySignature(copy);
}

Signature signatureOf(const CUpti_ActivityMemcpyPtoP4& copy)
{
    Signature signature = copySignature(copy);
    signature.sourceDevice = copy.srcDeviceId;
    signature.destinationDevice = copy.dstDeviceId;
    return signature;
}

Signature signatureOf(const CUpti_ActivityMemset4& memset)
{
    Signature signature{.kind = EventKind::Memset,
                        .destination = static_cast<MemoryKind>(memset.memoryKind),
                        .graph = memset.graphId,
                        .fill = memset.value};
    signature.set(Flag::Asynchronous, isSet(memset.flags, CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC));
    return signature;
}

Signature signatureOf(const CUpti_ActivityMemory3& memory)
{
    const bool isRelease = memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    Signature signature{.kind = isRelease ? EventKind::Release : EventKind::Allocation,
                        .destination = static_cast<MemoryKind>(memory.memoryKind)};
    signature.set(Flag::Asynchronous, memory.isAsync != 0);
    return signature;
}

Device deviceOf(const CUpti_ActivityDevice4& device)
{
    constexpr std::uint64_t bytesPerKilobyte = 1000;
    return {.ordinal = device.id,
            .uuid = device.isMigEnabled != 0 ? uuidText("MIG", {device.migUuid.bytes, sizeof device.migUuid})
                                             : uuidText("GPU", {device.uuid.bytes, sizeof device.uuid}),
            .name = device.name ? device.name : "",
            .memoryBytes = device.globalMemorySize,
            .memoryBytesPerSecond = device.globalMemoryBandwidth * bytesPerKilobyte,
            .l2Bytes = device.l2CacheSize,
            .clockKhz = device.coreClockRate,
            .copyEngines = device.numMemcpyEngines,
            .limits = {.computeMajor = device.computeCapabilityMajor,
                       .computeMinor = device.computeCapabilityMinor,
                       .multiprocessors = device.numMultiprocessors,
                       .warpSize = device.numThreadsPerWarp,
                       .warpsPerSm = device.maxWarpsPerMultiprocessor,
                       .blocksPerSm = device.maxBlocksPerMultiprocessor,
                       .registersPerSm = device.maxRegistersPerMultiprocessor,
                       .sharedPerSm = device.maxSharedMemoryPerMultiprocessor,
                       .threadsPerBlock = device.maxThreadsPerBlock,
                       .registersPerBlock = device.maxRegistersPerBlock,
                       .sharedPerBlock = device.maxSharedMemoryPerBlock}};
}

std::optional<Label> labelOf(const CUpti_ActivityName& name)
{
    const auto label = [&](Labelled object, std::uint32_t id) {
        return Label{.object = object, .id = id, .text = name.name ? name.name : ""};
    };
    switch (name.objectKind) {
    case CUPTI_ACTIVITY_OBJECT_THREAD: return label(Labelled::Thread, name.objectId.pt.threadId);
    case CUPTI_ACTIVITY_OBJECT_DEVICE: return label(Labelled::Device, name.objectId.dcs.deviceId);
    case CUPTI_ACTIVITY_OBJECT_CONTEXT: return label(Labelled::Context, name.objectId.dcs.contextId);
    case CUPTI_ACTIVITY_OBJECT_STREAM: return label(Labelled::Stream, name.objectId.dcs.streamId);
    default: return std::nullopt;
    }
}

RangeStage stageOf(const CUpti_ActivityMarker2& marker)
{
    if (isSet(marker.flags, CUPTI_ACTIVITY_FLAG_MARKER_START))
        return RangeStage::Start;
    return isSet(marker.flags, CUPTI_ACTIVITY_FLAG_MARKER_END) ? RangeStage::End : RangeStage::Instant;
}

RangePart attributesOf(const CUpti_ActivityMarkerData& data)
{
    Signature flags;
    flags.set(Flag::HasColor, isSet(data.flags, CUPTI_ACTIVITY_FLAG_MARKER_COLOR_ARGB));
    // CUPTI reports a missing payload as an unsigned zero.
    flags.set(Flag::UnsignedPayload,
              data.payloadKind == CUPTI_METRIC_VALUE_KIND_UINT64 && data.payload.metricValueUint64 != 0);
    flags.set(Flag::IntegerPayload, data.payloadKind == CUPTI_METRIC_VALUE_KIND_INT64);
    flags.set(Flag::RealPayload, data.payloadKind == CUPTI_METRIC_VALUE_KIND_DOUBLE);
    const bool hasPayload =
        flags.has(Flag::UnsignedPayload) || flags.has(Flag::IntegerPayload) || flags.has(Flag::RealPayload);
    return {.id = data.id,
            .stage = RangeStage::Attributes,
            .flags = flags.flags,
            .color = flags.has(Flag::HasColor) ? data.color : 0,
            .category = data.category,
            .payload = hasPayload ? data.payload.metricValueUint64 : 0};
}

} // namespace warpline
