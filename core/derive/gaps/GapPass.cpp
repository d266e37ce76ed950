#include "core/derive/gaps/GapPass.h"

#include "core/base/Parallel.h"
#include "core/base/Prefetch.h"
#include "core/derive/gaps/Causes.h"
#include "core/derive/gaps/GapSpots.h"
#include "core/store/EventCursor.h"

#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace warpline {
namespace {

/// Beyond this, as when every range has a name of its own, gaps keep their cause and lose their names.
constexpr std::size_t mostSpots = 50'000;
/// A thread explains so many in a row, which is a few blocks of calls.
constexpr std::size_t gapsInSlice = 8192;

/// The GPU's index, and all that the signature of a gap has. It is a third of the size, for going between cores.
using SpotKey = std::array<std::uint32_t, 11>;

SpotKey spotKeyOf(std::uint32_t card, const Signature& gap)
{
    return {card,
            gap.category,
            gap.subtype,
            gap.flags,
            gap.name,
            gap.symbol,
            gap.resultName,
            gap.stack.id,
            gap.stack.text,
            gap.cause,
            static_cast<std::uint32_t>(gap.source)};
}

Signature signatureOfSpot(const SpotKey& key)
{
    const auto [card, category, subtype, flags, name, symbol, resultName, stack, stackText, cause, source] = key;
    return {.kind = EventKind::Gap,
            .name = name,
            .symbol = symbol,
            .subtype = subtype,
            .flags = flags,
            .resultName = resultName,
            .source = static_cast<MemoryKind>(source),
            .category = category,
            .cause = cause,
            .stack = {stack, stackText}};
}

/// A gap with what its GPU had done by then.
struct FoundGap {
    GapSetting setting;
    std::uint32_t card = 0;
    bool hasComputed = false;
    bool hasRepeated = false;
};

/// What is stored of a gap.
struct ExplainedGap {
    Event bar; ///< It lacks its signature.
    Time blocked = 0;
    SpotKey spot;
};

/// Without the blocking call, the CPU's time would have been hidden behind the GPU's.
bool isAvoidable(const GapStory& story)
{
    return story.blocker && (story.cause == GapCause::SyncCopy || story.cause == GapCause::Synchronize ||
                             story.cause == GapCause::HostCode);
}

Signature signatureOfGap(Signatures& signatures, const FoundGap& found, const GapStory& story)
{
    const GapSetting& gap = found.setting;
    Signature signature{.kind = EventKind::Gap,
                        .symbol = signatures.of(gap.next).name,
                        .subtype = static_cast<std::uint32_t>(story.cause)};
    signature.set(Flag::StartUp,
                  !found.hasComputed || story.timeIn(Activity::LoadingModules) > gap.range.duration() / 20);
    signature.set(Flag::AfterLaunch, story.isLate);
    signature.set(Flag::SlowLaunch, story.isSlowLaunch);
    const auto direction = static_cast<CopyDirection>(signatures.of(gap.next).subtype);
    signature.set(Flag::BeforeHostCopy,
                  signatures.of(gap.next).kind == EventKind::Copy &&
                      (direction == CopyDirection::HostToDevice || direction == CopyDirection::DeviceToHost));
    const bool maySetUp =
        story.cause == GapCause::HostCode || story.cause == GapCause::Allocation || story.cause == GapCause::Driver;
    signature.category = maySetUp && !found.hasRepeated ? found.card + 1 : 0;
    if (story.culprit) {
        signature.name = signatures.of(*story.culprit).name;
        signature.stack = signatures.of(*story.culprit).stack;
    }
    if (isAvoidable(story)) {
        signature.resultName = signatures.of(story.blocker->call).name;
        signature.stack = story.blocker->stack;
        signature.set(Flag::BeforeOwnCopy, gap.call && gap.call->correlation == story.blocker->call.correlation);
    }
    if (isAvoidable(story) && story.blocker->copy) {
        const Signature& copy = signatures.of(*story.blocker->copy);
        signature.cause = copy.subtype;
        signature.source = isPageable(copy) ? MemoryKind::Pageable : MemoryKind::Unknown;
    }
    return signature;
}

ExplainedGap explain(GapContext& around, const FoundGap& found, Time shift)
{
    const GapSetting& gap = found.setting;
    const GapStory story = explainGap(around, gap);
    ExplainedGap explained{
        .bar = {gap.range.start - shift, gap.range.end - shift, gap.next.track, 0, gap.next.correlation},
        .spot = spotKeyOf(found.card, signatureOfGap(around.signatures, found, story))};
    if (story.blocker && isAvoidable(story)) {
        explained.blocked = std::max(story.blocker->blocked, Time{0});
        explained.bar.amount = static_cast<std::uint64_t>(std::min(explained.blocked, gap.range.duration()));
        explained.bar.detail = story.blocker->copy ? story.blocker->copy->amount : 0;
    }
    return explained;
}

class GapPass : public Pass {
public:
    explicit GapPass(const PassContext& context)
        : m_context(context),
          m_launchedAt(context.trace.catalog().tracks.size(), -timeLimit),
          m_mayBeginLate(std::ranges::count(context.trace.catalog().tracks, TrackKind::Operators, &Track::kind) > 0 &&
                         std::ranges::all_of(context.trace.catalog().processes,
                                             [](const Process& each) { return each.cupti.version == 0; }))
    {
        while (m_around.size() < std::clamp<std::size_t>(context.out.cores() / 2, 1, 8))
            m_around.emplace_back(context.trace);
        for (const Gpu& gpu : context.trace.gpus()) {
            if (Card& card = m_cards.emplace_back(Card{static_cast<std::uint32_t>(m_cards.size())});
                !gpu.streams.empty())
                card.gaps = context.out.addView(viewOfGpu(context.trace.catalog(), gpu, TrackKind::Idle));
        }
    }

    bool followsWork() const override { return true; }

    void addWork(const Event& work, const Event* call) override
    {
        const Signature& signature = m_context.signatures.of(work);
        Card& card = m_cards[m_context.gpuIndexOf(work)];
        const bool isFirstLaunch = signature.kind == EventKind::Kernel && isNewTo(card, work, signature);
        card.hasRepeated = card.hasRepeated || (signature.kind == EventKind::Kernel && !isFirstLaunch);
        if (card.previous && work.start > card.previous->end) {
            m_found.push_back({{{card.previous->end, work.start},
                                work,
                                call ? std::optional(*call) : std::nullopt,
                                *card.previous,
                                card.previousCall,
                                m_launchedAt[work.track],
                                isFirstLaunch && !m_mayBeginLate},
                               card.index,
                               card.hasComputed,
                               card.hasRepeated});
            prefetchRoom(m_found);
        }
        if (m_found.size() >= (m_around.size() > 1 ? m_around.size() * gapsInSlice : 1))
            addFound();
        if (!card.previous || work.end > card.previous->end) {
            card.previous = work;
            card.previousCall.reset();
            if (call)
                card.previousCall = *call;
        }
        card.hasComputed =
            card.hasComputed || signature.kind == EventKind::Kernel || signature.kind == EventKind::GraphLaunch;
        m_launchedAt[work.track] = call ? call->start : -timeLimit;
    }

    void finish() override
    {
        addFound();
        markFirstRound();
        storeGapSpots(m_spots, m_context.out);
    }

private:
    struct Card {
        std::uint32_t index = 0;
        BarSink gaps;
        std::optional<Event> previous;
        std::optional<Event> previousCall;
        bool hasComputed = false;
        bool hasRepeated = false;             ///< Some kernel has run a second time.
        std::unordered_set<StringId> kernels; ///< Those that have run.
    };
    struct SpotHash {
        std::size_t operator()(const SpotKey& key) const
        {
            return std::accumulate(key.begin(), key.end(), std::size_t{0},
                                   [](std::size_t hash, std::uint32_t word) { return (hash * 1'000'003) + word; });
        }
    };

    /// Whether no kernel of that name has run on the card before.
    bool isNewTo(Card& card, const Event& kernel, const Signature& signature)
    {
        if (kernel.signature >= m_lastCards.size())
            m_lastCards.resize(kernel.signature + std::size_t{1});
        return std::exchange(m_lastCards[kernel.signature], card.index + 1) != card.index + 1 &&
               card.kernels.insert(signature.name).second;
    }

    /// Libraries set themselves up in the first round of a loop. Only now is it known whether there was a loop. Until
    /// here, such gaps have their GPU's index plus one as their category.
    void markFirstRound()
    {
        for (GapSpot& spot : m_spots) {
            if (const std::uint32_t gpu = std::exchange(spot.signature.category, 0); gpu > 0)
                spot.signature.set(Flag::StartUp, m_cards[gpu - 1].hasRepeated);
        }
    }

    std::uint32_t spotOf(SpotKey key)
    {
        if (m_spots.size() >= mostSpots && !m_indices.contains(key)) {
            Signature nameless = signatureOfSpot(key);
            nameless.name = nameless.symbol = 0;
            key = spotKeyOf(key.front(), nameless);
        }
        const auto [entry, isNew] = m_indices.try_emplace(key, static_cast<std::uint32_t>(m_spots.size()));
        if (isNew)
            m_spots.push_back({signatureOfSpot(key)});
        return entry->second;
    }

    void explainSlice(std::size_t slice)
    {
        for (std::size_t index = slice * gapsInSlice; index < std::min((slice + 1) * gapsInSlice, m_found.size());
             ++index) {
            prefetchAfter(m_found, index);
            m_explained[index] = explain(m_around[slice], m_found[index], m_context.shift);
        }
    }

    void addFound()
    {
        m_explained.resize(m_found.size());
        inParallel((m_found.size() + gapsInSlice - 1) / gapsInSlice,
                   [this](std::size_t slice, const Progress&) { explainSlice(slice); });
        for (std::size_t index = 0; index < m_explained.size(); ++index) {
            prefetchAfter(m_explained, index);
            addGap(m_explained[index]);
        }
        m_found.clear();
    }

    void addGap(const ExplainedGap& gap)
    {
        const std::uint32_t index = spotOf(gap.spot);
        Event bar = gap.bar;
        bar.signature = derivedSignature(gapPassId, index);
        m_cards[gap.spot.front()].gaps(bar);
        m_spots[index].add(bar, gap.blocked);
    }

    PassContext m_context;
    std::deque<GapContext> m_around; ///< One for each thread that explains gaps.
    std::vector<FoundGap> m_found;   ///< Not yet explained.
    std::vector<ExplainedGap> m_explained;
    std::vector<Card> m_cards;
    std::vector<std::uint32_t> m_lastCards; ///< By signature: where it ran last, counted from 1.
    std::vector<Time> m_launchedAt;         ///< By stream: when the call of its last work began.
    bool m_mayBeginLate;                    ///< A framework's profiler usually starts after every kernel has run once.
    std::unordered_map<SpotKey, std::uint32_t, SpotHash> m_indices;
    std::vector<GapSpot> m_spots;
};

/// For an excerpt: the gaps of the whole trace, cut off at its ends. Their causes may lie outside it.
class GapExcerpt : public Pass {
public:
    explicit GapExcerpt(const PassContext& context) : m_context(context) {}

    void finish() override
    {
        const Trace& trace = m_context.trace;
        for (TrackId view = 0; view < trace.tracks().size(); ++view) {
            if (trace.tracks()[view].track.kind != TrackKind::Idle)
                continue;
            const BarSink sink = m_context.out.addView(trace.tracks()[view].track);
            for (EventCursor cursor(trace, std::array{view}, m_context.scope); const Event* gap = cursor.next();) {
                if (gap->range().within(m_context.scope).duration() > 0)
                    sink(keep(*gap));
            }
        }
        storeGapSpots(m_spots, m_context.out);
    }

private:
    Event keep(Event gap)
    {
        const auto [entry, isNew] = m_indices.try_emplace(gap.signature, m_spots.size());
        if (isNew)
            m_spots.push_back({m_context.trace.signature(gap.signature)});
        const Time blocked = gapSpotsOf(m_context.trace).at(indexInPass(gap.signature)).meanBlocked();
        gap.signature = derivedSignature(gapPassId, entry->second);
        gap.start = std::max(gap.start, m_context.scope.start);
        gap.end = std::min(gap.end, m_context.scope.end);
        gap.amount = std::min(gap.amount, static_cast<std::uint64_t>(gap.duration()));
        m_spots[entry->second].add(gap, blocked);
        return gap;
    }

    PassContext m_context;
    std::unordered_map<SignatureId, std::size_t> m_indices;
    std::vector<GapSpot> m_spots;
};

std::unique_ptr<Pass> makeGapPass(const PassContext& context)
{
    return context.scope == TimeRange::all() ? makePass<GapPass>(context) : makePass<GapExcerpt>(context);
}

} // namespace

const PassKind gapPass{
    .id = gapPassId, .version = 4, .make = makeGapPass, .check = [](const Trace& trace) { gapSpotsOf(trace); }};

} // namespace warpline
