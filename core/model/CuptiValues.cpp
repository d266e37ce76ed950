#include "core/model/CuptiValues.h"

namespace warpline {

std::string uuidText(std::string_view prefix, std::string_view bytes)
{
    constexpr std::string_view digits = "0123456789abcdef";
    if (bytes.size() != 16)
        return {};
    std::string text(prefix);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        const auto byte = static_cast<unsigned char>(bytes[index]);
        if (index == 0 || index == 4 || index == 6 || index == 8 || index == 10)
            text += '-';
        text += {digits[byte / 16], digits[byte % 16]};
    }
    return text;
}

StreamKind streamKindOfFlag(std::uint32_t flag)
{
    switch (flag) {
    case 1: return StreamKind::Blocking;
    case 2: return StreamKind::NonBlocking;
    case 3: return StreamKind::LegacyDefault;
    default: return StreamKind::Unknown;
    }
}

OverheadKind overheadKindOfCupti(std::uint32_t number)
{
    // After the compiler, CUPTI counts its kinds in the upper half of the word, in the model's order.
    if (number == 1)
        return OverheadKind::Compiler;
    const auto kind = static_cast<OverheadKind>((number >> 16) + 1);
    return kind > OverheadKind::Compiler && kind <= OverheadKind::UnifiedMemorySetup ? kind : OverheadKind::Unknown;
}

UnifiedMemoryEvent unifiedMemoryEvent(const UnifiedMemoryCounter& counter)
{
    // The kinds that set no device below name none, or a mask of processors.
    UnifiedMemoryEvent made{
        {.kind = TrackKind::UnifiedMemory, .subtype = counter.kind},
        {.kind = EventKind::PageFault, .subtype = counter.kind, .cause = counter.flags},
        {.start = counter.range.start, .end = counter.range.end, .amount = counter.value, .detail = counter.address}};
    switch (static_cast<UnifiedMemoryKind>(counter.kind)) {
    case UnifiedMemoryKind::DeviceToDevice:
        made.signature.sourceDevice = counter.source;
        made.signature.destinationDevice = counter.destination;
        [[fallthrough]];
    case UnifiedMemoryKind::HostToDevice:
        made.signature.kind = EventKind::Migration;
        made.track.device = counter.destination;
        break;
    case UnifiedMemoryKind::DeviceToHost: made.signature.kind = EventKind::Migration; [[fallthrough]];
    case UnifiedMemoryKind::GpuFault: made.track.device = counter.source; break;
    case UnifiedMemoryKind::CpuFault:
        made.event.amount = 0; // Its value is a program counter.
        [[fallthrough]];
    case UnifiedMemoryKind::Thrashing:
    case UnifiedMemoryKind::RemoteMap: made.event.end = made.event.start; break;
    default: break;
    }
    return made;
}

} // namespace warpline
