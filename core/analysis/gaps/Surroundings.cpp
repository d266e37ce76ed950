#include "core/analysis/gaps/Surroundings.h"

namespace warpline {

bool Surroundings::belongs(Sort sort, const Track& track, const Track& own)
{
    const bool holdsCalls = track.kind == TrackKind::RuntimeApi || track.kind == TrackKind::DriverApi;
    switch (sort) {
    case Sort::Thread: return (holdsCalls && track.thread == own.thread) || track.kind == TrackKind::Overhead;
    case Sort::Ranges:
        return (track.kind == TrackKind::Nvtx || track.kind == TrackKind::Operators) && track.thread == own.thread;
    case Sort::StreamWaits: return track.kind == TrackKind::Synchronization && track.stream == own.stream;
    case Sort::Calls: return holdsCalls;
    case Sort::Waits: return track.kind == TrackKind::Synchronization;
    case Sort::Unrecorded: return track.kind == TrackKind::Unrecorded;
    default: return track.kind == TrackKind::Stream;
    }
}

EventWindow& Surroundings::window(Sort sort, const Event& event)
{
    EventWindow*& recent = m_recent[event.track].at(static_cast<std::size_t>(sort));
    if (!recent) {
        const Track& own = trace.trackOf(event);
        const std::uint64_t place = sort == Sort::StreamWaits ? own.stream : own.thread;
        const auto isWanted = [&](const Track& track) {
            return track.process == own.process && belongs(sort, track, own);
        };
        recent =
            &m_windows.try_emplace({sort, own.process, sort < Sort::Calls ? place : 0}, trace, isWanted).first->second;
    }
    return *recent;
}

bool Surroundings::hasHostFunctions()
{
    if (!m_hasHostFunctions) {
        m_hasHostFunctions = false;
        for (SignatureId id = 0, count = static_cast<SignatureId>(trace.signatureCount());
             id < count && !*m_hasHostFunctions; ++id)
            m_hasHostFunctions = signatures.roleOf({.signature = id}) == CallRole::HostFunction;
    }
    return *m_hasHostFunctions;
}

} // namespace warpline
