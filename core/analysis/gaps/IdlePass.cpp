#include "core/analysis/gaps/IdlePass.h"

#include "core/analysis/gaps/CallFinder.h"
#include "core/analysis/gaps/Causes.h"
#include "core/analysis/gaps/QueueDepth.h"
#include "core/store/EventCursor.h"

#include <bit>
#include <cmath>
#include <set>

namespace warpline {
namespace {

bool wasCutShort(const Catalog& catalog)
{
    return std::ranges::count(catalog.tracks, TrackKind::Unfinished, &Track::kind) > 0 ||
           !std::ranges::all_of(catalog.processes, &Process::complete);
}

/// Beyond this, as when every range has a name of its own, gaps keep their cause and lose their names.
constexpr std::size_t mostSpots = 50'000;

std::size_t binOf(Time time)
{
    constexpr int fractionBits = 8;
    static const auto withinOctave = [] {
        std::array<std::uint8_t, 1U << fractionBits> bins{};
        for (double fraction = 0; std::uint8_t& bin : bins)
            bin = static_cast<std::uint8_t>(LaunchBin::perOctave * std::log2(1 + (fraction++ / (1U << fractionBits))));
        return bins;
    }();
    const auto value = static_cast<std::uint64_t>(std::max<Time>(time, 1));
    const int zeros = std::countl_zero(value);
    return (static_cast<std::size_t>(63 - zeros) * LaunchBin::perOctave) +
           withinOctave[((value << zeros) << 1) >> (64 - fractionBits)];
}

class IdlePass {
public:
    IdlePass(const Trace& trace, Time shift, const std::function<BarSink(const Track&)>& sinkFor)
        : m_trace(trace), m_shift(shift), m_around(trace), m_calls(trace), m_streams(trace.catalog().tracks.size())
    {
        m_index.bins.resize(binOf(timeLimit) * 2);
        for (const Gpu& gpu : uniteDevices(trace.catalog())) {
            if (gpu.streams.empty())
                continue;
            Card& card = m_cards.emplace_back(Card{gpu.id,
                                                   sinkFor(viewOfGpu(trace.catalog(), gpu, TrackKind::Idle)),
                                                   {gpu.streams.front(), workOn(trace, gpu),
                                                    sinkFor(viewOfGpu(trace.catalog(), gpu, TrackKind::QueueDepth))}});
            for (const TrackId stream : gpu.streams) {
                m_streams[stream].card = &card;
                m_tracks.push_back(stream);
            }
        }
    }

    IdleIndex run(const std::function<void()>& checkpoint)
    {
        constexpr std::uint64_t perCheckpoint = 4096;
        EventCursor cursor(m_trace, m_tracks);
        for (std::uint64_t done = 0; const Event* work = cursor.next(); ++done) {
            if (done % perCheckpoint == 0)
                checkpoint();
            if (isWork(m_around.signatures.of(*work).kind))
                add(*work);
        }
        for (Card& card : m_cards)
            card.queue.finish(wasCutShort(m_trace.catalog()));
        markFirstRound();
        while (!m_index.bins.empty() &&
               m_index.bins.back().cost + m_index.bins.back().latency + m_index.bins.back().duration == 0)
            m_index.bins.pop_back();
        return std::move(m_index);
    }

private:
    struct Card {
        std::uint32_t id = 0;
        BarSink gaps;
        QueueDepth queue;
        std::optional<Event> previous;
        std::optional<Event> previousCall;
        bool hasComputed = false;
        bool hasRepeated = false;   ///< Some kernel has run a second time.
        std::set<StringId> kernels; ///< Until then, those that have run.
    };
    struct StreamState {
        Card* card = nullptr;
        Time launchedAt = -timeLimit;
    };
    using SpotKey = std::array<std::uint32_t, 10>;
    struct SpotHash {
        std::size_t operator()(const SpotKey& key) const
        {
            return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), sizeof key});
        }
    };

    /// Libraries set themselves up in the first round of a loop. Only now is it known whether there was a loop. Until
    /// here, such gaps have their GPU's id plus one as their category.
    void markFirstRound()
    {
        for (GapSpot& spot : m_index.spots) {
            if (const std::uint32_t gpu = std::exchange(spot.signature.category, 0); gpu > 0)
                spot.signature.set(Flag::StartUp, std::ranges::find(m_cards, gpu - 1, &Card::id)->hasRepeated);
        }
    }

    void add(const Event& work)
    {
        const Signature& signature = m_around.signatures.of(work);
        StreamState& stream = m_streams[work.track];
        Card& card = *stream.card;
        const Event* call = m_calls.callOf(work);
        if (!card.hasRepeated && signature.kind == EventKind::Kernel)
            card.hasRepeated = !card.kernels.insert(signature.name).second;
        const auto callIfAny = [&] { return call ? std::optional(*call) : std::nullopt; };
        if (card.previous && work.start > card.previous->end)
            addGap(card, {{card.previous->end, work.start},
                          work,
                          callIfAny(),
                          *card.previous,
                          card.previousCall,
                          stream.launchedAt});
        if (!card.previous || work.end > card.previous->end) {
            card.previous = work;
            card.previousCall = callIfAny();
        }
        card.hasComputed =
            card.hasComputed || signature.kind == EventKind::Kernel || signature.kind == EventKind::GraphLaunch;
        stream.launchedAt = call ? call->start : -timeLimit;
        card.queue.add(std::min(call ? call->start : work.start, work.start) - m_shift, work.end - m_shift);
        if (call && signature.kind == EventKind::Kernel && signature.graph == 0 &&
            m_around.signatures.roleOf(*call) != CallRole::GraphLaunch)
            addLaunch(work, signature.name, *call);
    }

    void addLaunch(const Event& kernel, StringId name, const Event& call)
    {
        if (name >= m_kernelPlaces.size()) {
            m_trace.text(name); // Throws if it is not there.
            m_kernelPlaces.resize(name + std::size_t{1});
        }
        if (m_kernelPlaces[name] == 0) {
            m_index.kernels.push_back({name});
            m_kernelPlaces[name] = static_cast<std::uint32_t>(m_index.kernels.size());
        }
        KernelLaunches& sums = m_index.kernels[m_kernelPlaces[name] - 1];
        const Time latency = std::max(kernel.start - call.start, Time{0});
        ++sums.count;
        sums.cost = saturatedSum(sums.cost, call.duration());
        sums.latency = saturatedSum(sums.latency, latency);
        sums.duration = saturatedSum(sums.duration, kernel.duration());
        sums.shorterThanCost += kernel.duration() < call.duration() ? 1U : 0U;
        ++m_index.bins[binOf(call.duration())].cost;
        ++m_index.bins[binOf(latency)].latency;
        ++m_index.bins[binOf(kernel.duration())].duration;
    }

    Signature signatureOf(const Card& card, const GapSetting& gap, const GapStory& story)
    {
        Signatures& signatures = m_around.signatures;
        Signature signature{.kind = EventKind::Gap,
                            .symbol = signatures.of(gap.next).name,
                            .subtype = static_cast<std::uint32_t>(story.cause)};
        signature.set(Flag::StartUp,
                      !card.hasComputed || story.timeIn(Activity::LoadingModules) > gap.range.duration() / 20);
        signature.set(Flag::AfterLaunch,
                      story.cause == GapCause::HostCode && story.largestPart() == Activity::Launched);
        const bool maySetUp =
            story.cause == GapCause::HostCode || story.cause == GapCause::Allocation || story.cause == GapCause::Driver;
        signature.category = maySetUp && !card.hasRepeated ? card.id + 1 : 0;
        if (story.culprit) {
            signature.name = signatures.of(*story.culprit).name;
            signature.stack = signatures.of(*story.culprit).stack;
        }
        if (isAvoidable(story)) {
            signature.resultName = signatures.of(story.blocker->call).name;
            signature.stack = story.blocker->stack;
        }
        if (isAvoidable(story) && story.blocker->copy) {
            const Signature& copy = signatures.of(*story.blocker->copy);
            signature.cause = copy.subtype;
            signature.source = isPageable(copy) ? MemoryKind::Pageable : MemoryKind::Unknown;
        }
        return signature;
    }

    /// Without the blocking call, the CPU's time would have been hidden behind the GPU's.
    static bool isAvoidable(const GapStory& story)
    {
        return story.blocker && (story.cause == GapCause::SyncCopy || story.cause == GapCause::Synchronize ||
                                 story.cause == GapCause::HostCode);
    }

    std::uint32_t spotOf(const Card& card, Signature signature)
    {
        const auto keyOf = [&] {
            return SpotKey{card.id,
                           signature.category,
                           signature.subtype,
                           signature.flags,
                           signature.name,
                           signature.symbol,
                           signature.resultName,
                           signature.stack,
                           signature.cause,
                           static_cast<std::uint32_t>(signature.source)};
        };
        if (m_spots.size() >= mostSpots && !m_spots.contains(keyOf()))
            signature.name = signature.symbol = 0;
        const auto [entry, isNew] = m_spots.try_emplace(keyOf(), static_cast<std::uint32_t>(m_spots.size()));
        if (isNew)
            m_index.spots.push_back({signature});
        return entry->second;
    }

    void addGap(const Card& card, const GapSetting& gap)
    {
        const GapStory story = explainGap(m_around, gap);
        const std::uint32_t index = spotOf(card, signatureOf(card, gap, story));
        const Time avoidable =
            isAvoidable(story) ? std::clamp(story.blocker->blocked, Time{0}, gap.range.duration()) : 0;
        const Event bar{gap.range.start - m_shift,
                        gap.range.end - m_shift,
                        gap.next.track,
                        firstDerivedSignature + 1 + index,
                        gap.next.correlation,
                        static_cast<std::uint64_t>(avoidable),
                        isAvoidable(story) && story.blocker->copy ? story.blocker->copy->amount : 0};
        card.gaps(bar);
        GapSpot& spot = m_index.spots[index];
        ++spot.count;
        spot.time += bar.duration();
        spot.avoidable += avoidable;
        if (bar.duration() > spot.longest.duration())
            spot.longest = bar;
    }

    const Trace& m_trace;
    Time m_shift;
    Surroundings m_around;
    CallFinder m_calls;
    std::deque<Card> m_cards;
    std::vector<StreamState> m_streams; ///< By track.
    std::vector<TrackId> m_tracks;
    std::unordered_map<SpotKey, std::uint32_t, SpotHash> m_spots;
    std::vector<std::uint32_t> m_kernelPlaces; ///< By name, counted from 1.
    IdleIndex m_index;
};

} // namespace

std::uint64_t workOn(const Trace& trace, const Gpu& gpu)
{
    std::uint64_t pieces = 0;
    for (const TrackId stream : gpu.streams)
        pieces += trace.tracks()[stream].count;
    return pieces;
}

Track viewOfGpu(const Catalog& catalog, const Gpu& gpu, TrackKind kind)
{
    const Track& stream = catalog.tracks.at(gpu.streams.at(0));
    return {.kind = kind, .process = stream.process, .device = stream.device};
}

IdleIndex indexIdleTime(const Trace& trace, Time shift, const std::function<BarSink(const Track&)>& sinkFor,
                        const std::function<void()>& checkpoint)
{
    return IdlePass(trace, shift, sinkFor).run(checkpoint);
}

} // namespace warpline
