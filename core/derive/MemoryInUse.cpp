#include "core/derive/MemoryInUse.h"

#include "core/model/Operators.h"
#include "core/store/EventCursor.h"

#include <map>

namespace warpline {
namespace {

class MemoryInUse : public Pass {
public:
    explicit MemoryInUse(const PassContext& context) : m_context(context) {}

    void finish() override
    {
        std::map<Track, std::vector<TrackId>> sources;
        for (TrackId id = 0; const Track& track : m_context.trace.catalog().tracks) {
            if (track.kind == TrackKind::Memory)
                sources[memoryViewOf(track)].push_back(id);
            if (track.kind == TrackKind::TensorMemory) {
                sources[memoryViewOf(track, MemoryLevel::Tensors)].push_back(id);
                sources[memoryViewOf(track, MemoryLevel::Reserved)].push_back(id);
            }
            ++id;
        }
        for (const auto& [view, tracks] : sources)
            follow(view, tracks);
    }

private:
    /// Whether such an event adds to that level or takes from it; nothing if it does neither.
    static std::optional<bool> adds(const Signature& signature, MemoryLevel level)
    {
        const auto action = static_cast<TensorAction>(signature.subtype);
        if (level == MemoryLevel::Tensors && (action == TensorAction::Allocate || action == TensorAction::Free))
            return action == TensorAction::Allocate;
        if (level == MemoryLevel::Reserved && (action == TensorAction::Reserve || action == TensorAction::Release))
            return action == TensorAction::Reserve;
        if (level == MemoryLevel::Cuda && signature.destination != MemoryKind::Pageable &&
            signature.destination != MemoryKind::Pinned)
            return signature.kind != EventKind::Release;
        return std::nullopt;
    }

    void follow(const Track& view, std::span<const TrackId> tracks) const
    {
        const BarSink sink = m_context.out.addView(view);
        Event level;
        const auto endLevel = [&](Time end) {
            level.end = std::max(level.start, end - m_context.shift);
            if (level.amount > 0 && level.range().touches(m_context.scope))
                sink(level);
        };
        for (EventCursor cursor(m_context.trace, tracks); const Event* event = cursor.next();) {
            const std::optional<bool> isMore =
                adds(m_context.signatures.of(*event), static_cast<MemoryLevel>(view.subtype));
            if (!isMore)
                continue;
            endLevel(event->start);
            // What is released may have been allocated before the recording began.
            const std::uint64_t bytes =
                *isMore ? level.amount + event->amount : level.amount - std::min(level.amount, event->amount);
            level = *event;
            level.start -= m_context.shift;
            level.amount = bytes;
        }
        endLevel(m_context.trace.range().end);
    }

    PassContext m_context;
};

} // namespace

const PassKind memoryInUsePass{.id = 4, .version = 1, .make = makePass<MemoryInUse>};

} // namespace warpline
