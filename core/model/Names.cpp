#include "core/model/Names.h"

#include <fmt/format.h>

#include <array>
#include <initializer_list>

namespace warpline {
namespace {

/// `names` follows the enumeration's numbers; the first also serves for those that a later release adds.
template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names)
{
    const auto index = static_cast<std::size_t>(value);
    return std::data(names)[index < names.size() ? index : 0];
}

bool isVersion(std::string_view suffix)
{
    return suffix.size() > 1 && suffix.front() == 'v' &&
           suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

} // namespace

std::string_view nameOf(EventKind kind)
{
    return traitsOf(kind).key;
}

std::string_view nameOf(CopyDirection direction)
{
    return pick(direction, {"unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"});
}

std::string_view nameOf(MemoryKind kind)
{
    return pick(kind,
                {"unknown", "pageable", "pinned", "device", "array", "managed", "device static", "managed static"});
}

std::string_view nameOf(SyncKind kind)
{
    return pick(kind, {"Synchronise", "Event synchronise", "Stream waits for event", "Stream synchronise",
                       "Context synchronise"});
}

std::string_view nameOf(OverheadKind kind)
{
    return pick(kind, {"Overhead", "Just-in-time compilation", "Profiler buffer flush", "Profiler instrumentation",
                       "Profiler set-up", "Module loading", "Lazy function loading", "Command buffer full",
                       "Profiler buffer request", "Unified-memory tracing set-up"});
}

std::string_view nameOf(UnifiedMemoryKind kind)
{
    return pick(kind, {"Unified memory", "Migration HtoD", "Migration DtoH", "CPU page fault", "GPU page faults",
                       "Thrashing", "Throttling", "Remote map", "Migration DtoD"});
}

std::string_view nameOf(StreamKind kind)
{
    return pick(kind, {"unknown", "default", "per-thread default", "blocking", "non-blocking"});
}

std::string_view nameOf(Sampled quantity)
{
    return pick(quantity, {"Samples", "DRAM read", "DRAM write", "SM activity", "Tensor activity", "PCIe in",
                           "PCIe out", "NVLink in", "NVLink out"});
}

std::string_view migrationCause(std::uint32_t cause)
{
    return pick(cause, {"unknown", "the program's prefetch", "a page fault", "the driver's prefetch", "eviction",
                        "access counters"});
}

std::string copyName(CopyDirection direction)
{
    return direction == CopyDirection::Unknown ? "Memcpy" : "Memcpy " + std::string(nameOf(direction));
}

std::string_view bareName(std::string_view name)
{
    name = name.substr(0, name.find(" [clone ")); // A copy that the compiler has specialised.
    // From the right: step over the parameters and the template arguments, then take one identifier.
    std::size_t end = name.size();
    for (int depth = 0; end > 0; --end) {
        const char last = name[end - 1];
        if (last == ')' || last == '>')
            ++depth;
        else if (last == '(' || last == '<')
            --depth;
        else if (depth <= 0)
            break;
    }
    if (end == 0 || end == name.size())
        return name;
    const std::string_view head = name.substr(0, end);
    const std::string_view bare = head.substr(head.find_last_of(": ") + 1);
    return bare.empty() ? name : bare;
}

CallName parseCallName(std::string_view callbackName)
{
    CallName call{callbackName};
    for (std::size_t cut = call.name.rfind('_'); cut != std::string_view::npos; cut = call.name.rfind('_')) {
        const std::string_view suffix = call.name.substr(cut + 1);
        if (suffix == "ptsz" || suffix == "ptds")
            call.perThreadStream = true;
        else if (!isVersion(suffix))
            break;
        call.name = call.name.substr(0, cut);
    }
    return call;
}

std::string standardName(const Signature& signature)
{
    switch (signature.kind) {
    case EventKind::Copy: return copyName(static_cast<CopyDirection>(signature.subtype));
    case EventKind::Memset: return "Memset";
    case EventKind::GraphLaunch: return "Graph " + std::to_string(signature.graph);
    case EventKind::Unrecorded:
        return std::string(pick(signature.subtype, {"Not recorded", "Recording paused", "Work may be missing"}));
    case EventKind::EventRecord: return "Event record";
    case EventKind::Allocation: return "Allocate " + std::string(nameOf(signature.destination)) + " memory";
    case EventKind::Release: return "Free " + std::string(nameOf(signature.destination)) + " memory";
    case EventKind::Synchronization: return std::string(nameOf(static_cast<SyncKind>(signature.subtype)));
    case EventKind::Sample: return std::string(nameOf(static_cast<Sampled>(signature.subtype)));
    case EventKind::Overhead: return std::string(nameOf(static_cast<OverheadKind>(signature.subtype)));
    default: return std::string(nameOf(static_cast<UnifiedMemoryKind>(signature.subtype)));
    }
}

std::string formatDim3(Dim3 size)
{
    return fmt::format("{} × {} × {}", size.x, size.y, size.z);
}

} // namespace warpline
