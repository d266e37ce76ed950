#include "core/analysis/findings/Gathering.h"

#include "core/base/Units.h"
#include "core/derive/Pass.h"
#include "core/query/CallFinder.h"

#include <set>
#include <unordered_map>

namespace warpline {
namespace {

/// Of ranges that come in order of start.
struct Union {
    Time until = -timeLimit;

    /// Returns how much it adds.
    Time add(TimeRange range)
    {
        const Time added = std::max(range.end - std::max(range.start, until), Time{0});
        until = std::max(until, range.end);
        return added;
    }
};

/// In Python, some operators take the CPU longer than a launch gap can be. Where launches are the larger part anyway,
/// or such gaps come before many of a step's kernels, they have the same cause and the same remedy.
bool countSlowOperatorsAsLaunches(Evidence& evidence)
{
    const auto isShort = [](const GapSpot& spot) {
        return causeOf(spot.signature) == GapCause::HostCode && spot.time / millisecond < static_cast<Time>(spot.count);
    };
    Tally brief;
    for (const GapSpot& spot : evidence.spots) {
        if (isShort(spot))
            brief.add(spot);
    }
    const std::uint64_t kernels = evidence.kernelsNamed([](std::string_view) { return true; }).count;
    const bool areUsual = brief.count >= 3 * evidence.steps() && 3 * brief.count >= kernels;
    if (!evidence.program.isPython() || (!areUsual && brief.time > evidence.gapsOf(GapCause::LaunchBound).time))
        return false;
    for (GapSpot& spot : evidence.spots) {
        if (isShort(spot))
            spot.signature.subtype = static_cast<std::uint32_t>(GapCause::LaunchBound);
    }
    return true;
}

/// A Python framework takes as long to send a scalar as to launch a kernel. Where launches are slow anyway, the gaps
/// before such copies have the same cause and the same remedy.
void countScalarCopiesAsLaunches(Evidence& evidence)
{
    Time beforeCopies = 0;
    for (const GapSpot& spot : evidence.spots)
        beforeCopies += causeOf(spot.signature) == GapCause::LaunchBound && spot.signature.has(Flag::BeforeHostCopy)
                            ? spot.time
                            : 0;
    if (!evidence.program.isPython() || evidence.copies.large().count > 0 ||
        beforeCopies > evidence.gapsOf(GapCause::LaunchBound).time / 3 * 2)
        return;
    for (GapSpot& spot : evidence.spots) {
        if (causeOf(spot.signature) == GapCause::LaunchBound)
            spot.signature.flags &= ~static_cast<std::uint32_t>(Flag::BeforeHostCopy);
    }
}

class Gatherer {
public:
    explicit Gatherer(const Evidence& blank)
        : m_trace(blank.trace), m_gpu(blank.gpu), m_phases(blank.phases), m_signatures(m_trace)
    {
        for (const Phase phase : {Phase::Loop, Phase::Rest, Phase::StartUp}) {
            m_all.push_back(blank);
            m_all.back().phase = phase;
        }
    }

    std::vector<Evidence> gather() &&
    {
        const Evidence& any = m_all.front();
        any.walk(m_gpu.streams, [&](const Event& event) { addWork(event); });
        addAwaitingCopies(!m_hasComputed);
        for (Evidence& evidence : m_all)
            evidence.copies.hasOwnStream = !std::ranges::includes(m_kernelStreams, m_copyStreams);
        if (const std::optional<TrackId> idle = m_trace.find(viewOfGpu(m_trace.catalog(), m_gpu, TrackKind::Idle)))
            any.walk(std::array{*idle}, [&](const Event& gap) { addGap(gap); });
        std::vector<TrackId> unified = m_gpu.tracks;
        std::erase_if(unified,
                      [&](TrackId id) { return m_trace.catalog().tracks[id].kind != TrackKind::UnifiedMemory; });
        any.walk(unified, [&](const Event& event) { addPaging(event); });
        if (!countSlowOperatorsAsLaunches(in(Phase::Loop))) {
            in(Phase::Loop).hostGaps.add(m_briefGaps);
            in(Phase::Loop).hostWork.add(m_briefWork);
        }
        countScalarCopiesAsLaunches(in(Phase::Loop));
        return std::move(m_all);
    }

private:
    Evidence& in(Phase phase) { return m_all[static_cast<std::size_t>(phase)]; }

    /// The place in a list of one phase, which grows by one for each new signature.
    static std::size_t placeOf(std::unordered_map<std::uint64_t, std::size_t>& places, Phase phase, const Event& event,
                               std::size_t size)
    {
        return places.try_emplace((std::uint64_t{event.signature} * 4) + static_cast<std::uint64_t>(phase), size)
            .first->second;
    }

    /// An event counts whole in an excerpt, but what it does after the excerpt's end cannot be saved in it.
    TimeRange withinScope(const Event& event) const
    {
        return {event.start, std::max(event.start, std::min(event.end, m_trace.scope().end))};
    }

    bool isAfterLoop(const Event& event) const
    {
        return !m_phases.steady.empty() && event.start >= m_phases.steady.back().end;
    }

    void addWork(const Event& work)
    {
        const Signature& signature = m_signatures.of(work);
        if (!isWork(signature.kind))
            return;
        Evidence& evidence = in(m_phases.at(work.start));
        const TimeRange range = withinScope(work);
        evidence.busy += m_busy.add(range);
        const bool isCopy = signature.kind == EventKind::Copy;
        const auto direction = static_cast<CopyDirection>(signature.subtype);
        if (signature.kind == EventKind::Memset ||
            (isCopy && (direction == CopyDirection::Unknown || direction > CopyDirection::ArrayToHost)))
            return;
        const Time added = (isCopy ? m_copying : m_computing).add(range);
        (isCopy ? evidence.copying : evidence.computing) += added;
        evidence.overlap += added - m_either.add(range);
        if (isCopy) {
            addCopy(evidence, work, signature);
            return;
        }
        m_launchesInLoop += evidence.phase == Phase::Loop ? 1 : 0;
        if (isAfterLoop(work))
            m_afterLoop.add(work);
        const std::size_t place = placeOf(m_kernelPlaces, evidence.phase, work, evidence.kernels.size());
        evidence.kernels.resize(std::max(evidence.kernels.size(), place + 1));
        evidence.kernels[place].add(1, range.duration(), 0, work);
        m_kernelStreams.insert(work.track);
        addAwaitingCopies(std::exchange(m_hasComputed, true));
    }

    void addCopy(Evidence& evidence, const Event& copy, const Signature& signature)
    {
        const auto direction = static_cast<CopyDirection>(signature.subtype);
        if (copy.amount < HostCopies::smallSize) {
            evidence.copies.small.add(copy);
            return;
        }
        if (evidence.phase == Phase::StartUp)
            return;
        HostCopies& copies = evidence.phase == Phase::Loop ? evidence.copies : m_awaiting;
        const bool isUpload = direction == CopyDirection::HostToDevice || direction == CopyDirection::HostToArray;
        (isUpload ? copies.uploads : copies.downloads).add(copy);
        if (isPageable(signature))
            copies.pageable.add(copy);
        else
            evidence.copies.fastestPinned =
                std::max(evidence.copies.fastestPinned, bytesPerSecond(copy.amount, copy.duration()).value_or(0));
        if (evidence.phase == Phase::Loop || !m_phases.loop)
            m_copyStreams.insert(copy.track);
    }

    void addAwaitingCopies(bool counts)
    {
        if (m_awaiting.uploads.count + m_awaiting.downloads.count == 0)
            return;
        if (HostCopies& copies = in(Phase::Rest).copies; counts) {
            copies.uploads.add(m_awaiting.uploads);
            copies.downloads.add(m_awaiting.downloads);
            copies.pageable.add(m_awaiting.pageable);
        }
        m_awaiting = {};
    }

    void addGap(const Event& gap)
    {
        // A little work after the loop checks or reports its result, with kernels that have yet to be loaded.
        if (isAfterLoop(gap) && m_afterLoop.time < m_phases.time / 10 &&
            m_afterLoop.count <= std::max<std::uint64_t>(m_launchesInLoop / 10, 10))
            return;
        const GapSpot& stored = m_storedSpots.at(indexInPass(gap.signature));
        Evidence& evidence = in(m_phases.ofGap(gap, stored.signature));
        const std::size_t place = placeOf(m_spotPlaces, evidence.phase, gap, evidence.spots.size());
        if (place == evidence.spots.size())
            evidence.spots.push_back({stored.signature});
        evidence.spots[place].add(gap, stored.meanBlocked());

        const GapCause cause = causeOf(stored.signature);
        if (!m_waits.isEmpty() && isMostlyHostCode(cause) &&
            (cause == GapCause::HostCode || gap.duration() >= millisecond))
            addHostWork(evidence, gap);

        // Had the call not blocked, the CPU would be ahead by that time, and could spend it on the gaps that follow.
        if (evidence.phase != Phase::Loop) {
            m_lead = 0;
        } else if (gap.amount > 0) {
            m_lead = std::max(stored.meanBlocked() - static_cast<Time>(gap.amount), Time{0});
            m_leadSpot = place;
        } else if (m_lead > 0 && (cause == GapCause::LaunchBound || cause == GapCause::HostCode)) {
            const Time covered = std::min(m_lead, gap.duration());
            m_lead -= covered;
            evidence.spots[m_leadSpot].avoidable += covered;
            evidence.coveredLaunchGaps += cause == GapCause::LaunchBound || gap.duration() < millisecond ? covered : 0;
        }
    }

    void addHostWork(Evidence& evidence, const Event& gap)
    {
        if (!m_calls)
            m_calls.emplace(m_trace.whole());
        const Event* call = m_calls->callOf(gap);
        if (!call)
            return;
        // A blocking copy can itself fill the gap before its transfer.
        const Time time = std::clamp(call->start - gap.start, Time{0}, gap.duration());
        const bool isBrief = evidence.phase == Phase::Loop && gap.duration() < millisecond;
        (isBrief ? m_briefGaps : evidence.hostGaps).add(1, time, 0, gap);
        (isBrief ? m_briefWork : evidence.hostWork).addGap(m_trace, m_waits, gap, *call, HostTally::InCuda::LeftOut);
    }

    void addPaging(const Event& event)
    {
        constexpr std::uint32_t askedForByTheProgram = 1;
        const Signature& signature = m_signatures.of(event);
        const auto kind = static_cast<UnifiedMemoryKind>(signature.subtype);
        const bool isMigration = signature.kind == EventKind::Migration && signature.cause != askedForByTheProgram;
        if (!isMigration && kind != UnifiedMemoryKind::GpuFault)
            return;
        Paging& paging = in(m_phases.at(event.start)).paging;
        (isMigration ? paging.migrations : paging.faults).add(event);
        paging.bytesToHost += kind == UnifiedMemoryKind::DeviceToHost ? event.amount : 0;
        paging.time += m_paging.add(withinScope(event));
    }

    const Trace& m_trace;
    const Gpu& m_gpu;
    const ProcessPhases& m_phases;
    const std::vector<GapSpot>& m_storedSpots = gapSpotsOf(m_trace);
    Signatures m_signatures;
    std::vector<Evidence> m_all;
    std::unordered_map<std::uint64_t, std::size_t> m_kernelPlaces;
    std::unordered_map<std::uint64_t, std::size_t> m_spotPlaces;
    Union m_busy;
    Union m_computing;
    Union m_copying;
    Union m_either;
    Union m_paging;
    std::set<TrackId> m_kernelStreams;
    std::set<TrackId> m_copyStreams;
    HostCopies m_awaiting; ///< Outside the loop, those since the last kernel. They count once another follows.
    bool m_hasComputed = false;
    std::uint64_t m_launchesInLoop = 0;
    Tally m_afterLoop; ///< Its kernels.
    HostWaits m_waits{m_trace};
    std::optional<CallFinder> m_calls;
    Tally m_briefGaps; ///< These two are of the loop, where they may count as launches.
    HostTally m_briefWork;
    Time m_lead = 0;
    std::size_t m_leadSpot = 0;
};

} // namespace

std::vector<Evidence> gatherEvidence(const Trace& trace, const Gpu& gpu, const Program& program,
                                     const ProcessPhases& phases, const Progress& progress)
{
    return Gatherer({.trace = trace, .gpu = gpu, .program = program, .phases = phases, .progress = progress}).gather();
}

} // namespace warpline
