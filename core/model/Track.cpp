#include "core/model/Track.h"

namespace warpline {

std::vector<Track> viewsOf(const Track& track, const Signature& signature)
{
    if (track.kind == TrackKind::Synchronization && signature.kind == EventKind::Synchronization)
        return {{.kind = TrackKind::Waits, .process = track.process}};
    if (track.kind != TrackKind::Stream)
        return {};
    const auto view = [&](TrackKind kind, std::uint32_t subtype = 0, StringId name = 0) {
        return Track{kind, track.process, 0, track.device, track.context, 0, subtype, name};
    };
    switch (signature.kind) {
    case EventKind::Kernel:
    case EventKind::GraphLaunch: return {view(TrackKind::Compute), view(TrackKind::KernelName, 0, signature.name)};
    case EventKind::Copy: return {view(TrackKind::Copies, signature.subtype)};
    case EventKind::Memset: return {view(TrackKind::Memsets)};
    default: return {};
    }
}

std::optional<Track> graphViewOf(const Track& track, const Signature& signature)
{
    if (track.kind == TrackKind::Stream && (signature.graph != 0 || signature.kind == EventKind::GraphLaunch))
        return Track{TrackKind::Graphs, track.process, 0, track.device, track.context};
    return std::nullopt;
}

Track memoryViewOf(const Track& allocations, MemoryLevel level)
{
    return {.kind = TrackKind::MemoryInUse,
            .process = allocations.process,
            .device = allocations.device,
            .subtype = static_cast<std::uint32_t>(level)};
}

} // namespace warpline
