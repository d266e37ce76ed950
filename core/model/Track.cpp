#include "core/model/Track.h"

namespace warpline {

std::vector<Track> viewsOf(const Track& track, const Signature& signature)
{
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

} // namespace warpline
