#include "core/derive/FlameCharts.h"

#include "core/query/HostStacks.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

#include <utility>

namespace warpline {
namespace {

class FlameCharts : public Pass {
public:
    explicit FlameCharts(const PassContext& context) : m_context(context), m_stacks(context.trace) {}

    void finish() override
    {
        // Only the timeline shows them, and it always has the whole trace.
        if (m_context.scope != TimeRange::all())
            return;
        for (const TrackId samples : tracksOfKinds(m_context.trace, {TrackKind::HostSamples}))
            follow(samples);
    }

private:
    SignatureId signatureOf(StackId stack)
    {
        const HostStacks::Frame& frame = m_stacks.frameOf(stack);
        const auto [entry, isNew] = m_signatures.try_emplace(frame.key);
        if (isNew)
            entry->second = m_context.out.addSignature(
                {.kind = EventKind::HostFunction,
                 .name = m_context.trace.frameEntry(m_context.trace.stackEntry(stack).frame).function,
                 .subtype = frame.isOwn ? 1U : 0U,
                 .stack = {stack}});
        return entry->second;
    }

    void follow(TrackId samples)
    {
        // Bars are stored in order of start, so the inner ones wait for the outermost to end. It is cut after so many.
        constexpr std::size_t mostWaiting = 1U << 17;
        // A function that is there before and after a look that found no stack has surely gone on.
        constexpr Time longestBridged = 10 * millisecond;
        Time reached = 0;
        Track view = m_context.trace.catalog().tracks[samples];
        view.kind = TrackKind::FlameChart;
        const BarSink sink = m_context.out.addView(view);
        std::vector<Event> bars;
        std::vector<std::size_t> open;
        for (EventCursor cursor(m_context.trace, std::array{samples}); const Event* sample = cursor.next();) {
            const TimeRange range{sample->start - m_context.shift, sample->end - m_context.shift};
            const std::vector<StackId> frames = m_stacks.foldedFrames(m_context.signatures.of(*sample).stack.id);
            const bool followsOn = std::exchange(reached, range.end) == range.start;
            if (frames.empty() && followsOn && range.duration() <= longestBridged)
                continue;
            if (!bars.empty() && (frames.empty() || bars[0].signature != signatureOf(frames[0]) || !followsOn ||
                                  bars.size() > mostWaiting)) {
                std::ranges::for_each(std::exchange(bars, {}), sink);
                open.clear();
            }
            std::size_t depth = 0;
            for (const StackId frame : frames) {
                const SignatureId signature = signatureOf(frame);
                if (depth == open.size() || bars[open[depth]].signature != signature) {
                    open.resize(depth);
                    open.push_back(bars.size());
                    bars.push_back({range.start, range.end, samples, signature});
                }
                bars[open[depth++]].end = range.end;
            }
            open.resize(depth);
        }
        std::ranges::for_each(bars, sink);
    }

    PassContext m_context;
    HostStacks m_stacks;
    std::unordered_map<std::uint32_t, SignatureId> m_signatures; ///< By function.
};

} // namespace

const PassKind flameChartPass{.id = 6, .version = 1, .make = makePass<FlameCharts>};

} // namespace warpline
