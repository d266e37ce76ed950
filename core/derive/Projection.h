#pragma once

// What launched some work is projected onto the GPU as a bar from the start of its first piece to the end of its last.
//
//   Event::track         the stream; each has bars of its own
//   Event::amount        the nanoseconds of those pieces
//   Event::detail        how many they are
//   Event::correlation   how many bars it lies within

#include "core/derive/Pass.h"

#include <map>

namespace warpline {

/// Of the NVTX ranges around each launch call. The bars have the ranges' signatures.
extern const PassKind rangeProjectionPass;
/// Of the passes, modules and operators. A module's bar has its frame as its stack, and a pass's none; the subtype of
/// both is a TrainingPass.
extern const PassKind operatorProjectionPass;

/// Makes the views of one kind of launcher.
class Projection {
public:
    /// Work that follows in a stream with an equal one goes on in its bar.
    struct Launcher {
        SignatureId signature = 0;
        Time start = 0;
        std::uint64_t replay = 0;

        bool operator==(const Launcher&) const = default;
    };

    Projection(const PassContext& context, Projected what);

    /// In order of start. The outermost launcher comes first.
    void add(const Event& work, std::span<const Launcher> launchers);
    void finish();

private:
    struct View {
        BarSink sink;
        std::vector<Event> bars; ///< Not stored yet, as they may grow.
        std::vector<TrackId> streams;
    };
    struct Stream {
        View* view = nullptr;
        std::vector<std::pair<Launcher, std::size_t>> open; ///< With the place of its bar.
    };

    void store(View& view);

    PassContext m_context;
    Projected m_what;
    std::size_t m_mostWaiting;
    std::map<Track, View> m_views;
    std::vector<Stream> m_streams; ///< By track.
};

} // namespace warpline
