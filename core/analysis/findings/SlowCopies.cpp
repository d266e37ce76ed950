#include "core/analysis/findings/Evidence.h"
#include "core/analysis/run/HostLink.h"

namespace warpline {
namespace {

/// Those copies, with their share of the short gaps in which a copy between host and device is being prepared.
fault::CopyCost costOf(const Evidence& evidence, const Tally& copies)
{
    Time time = 0;
    for (const GapSpot& spot : evidence.spots) {
        const GapCause cause = causeOf(spot.signature);
        if (spot.signature.has(Flag::BeforeHostCopy) &&
            (cause == GapCause::LaunchBound || cause == GapCause::Turnaround || cause == GapCause::SyncCopy))
            time = saturatedSum(time, spot.time);
    }
    const std::uint64_t all = evidence.copies.small.count + evidence.copies.large().count;
    return {
        copies, evidence.copying - evidence.overlap,
        static_cast<Time>(static_cast<double>(time) * static_cast<double>(copies.count) / static_cast<double>(all))};
}

/// If `time` of the copies' own time, and the gaps before them, were gone.
Time savingOf(const fault::CopyCost& cost, Time time)
{
    return saturatedSum(std::min(time, cost.exposed), cost.gapsBefore);
}

Fault onPageable(const Evidence& evidence)
{
    const HostLink link = hostLinkOf(evidence.trace, evidence.gpu);
    const double rate = std::max(link.peak, evidence.copies.fastestPinned);
    const Tally& pageable = evidence.copies.pageable;
    const auto atBest = static_cast<Time>(
        std::min(static_cast<double>(pageable.amount) / rate * second, static_cast<double>(pageable.time)));
    const fault::CopyCost cost = costOf(evidence, pageable);
    return {fault::PageableCopies{cost, rate, rate <= link.peak ? link.assumedPcie : 0, atBest},
            savingOf(cost, pageable.time - atBest), pageable.longest};
}

void judgeLargeCopies(const Evidence& evidence, std::vector<Fault>& found)
{
    const HostCopies& copies = evidence.copies;
    const fault::CopyCost cost = costOf(evidence, copies.large());
    const Tally& large = cost.copies;
    const bool isPinned = copies.pageable.time < large.time / 4;
    const auto [fewer, more] = std::minmax(copies.uploads.amount, copies.downloads.amount);
    const bool isRoundTrip = fewer >= more / 2;
    // Overlap cannot hide more than the kernels' time, and pinning leaves the copies that are not needed at all.
    if (evidence.phase == Phase::Loop && std::min(large.time, cost.exposed) > evidence.computing &&
        (isRoundTrip || (isPinned && large.time / 2 > evidence.computing)))
        found.push_back({fault::CopyBound{cost, evidence.computing, copies.uploads.amount, isRoundTrip},
                         savingOf(cost, large.time), large.longest});
    if (evidence.recurs(copies.pageable))
        found.push_back(onPageable(evidence));
    if (evidence.overlap < std::min(evidence.copying, evidence.computing) / 2)
        found.push_back({fault::UnhiddenCopies{cost, evidence.copying, evidence.computing, evidence.overlap, isPinned,
                                               copies.hasOwnStream},
                         std::min({large.time, cost.exposed, evidence.computing - evidence.overlap}), large.longest});
}

} // namespace

void findSlowCopies(const Evidence& evidence, std::vector<Fault>& found)
{
    constexpr std::uint64_t manyCopies = 100;
    // One or two a step are its parameters and its result. Unless they fill it, what costs time is the wait for them.
    constexpr std::uint64_t manyInStep = 3;
    const Tally& small = evidence.copies.small;
    const bool isInLoop = evidence.phase == Phase::Loop;
    if ((isInLoop && small.count > 0 && small.count >= manyInStep * evidence.steps()) ||
        (small.count >= manyCopies && (!isInLoop || small.time >= evidence.length() / 10))) {
        const fault::CopyCost cost = costOf(evidence, small);
        found.push_back({fault::SmallCopies{cost}, savingOf(cost, small.time), small.longest});
    }
    if (evidence.recurs(evidence.copies.large()))
        judgeLargeCopies(evidence, found);
}

void findPaging(const Evidence& evidence, std::vector<Fault>& found)
{
    const Paging& paging = evidence.paging;
    if (paging.time > 0)
        found.push_back(
            {fault::UnifiedMemory{paging.migrations, paging.faults,
                                  evidence.phase == Phase::Loop && paging.bytesToHost > paging.migrations.amount / 4},
             paging.time, (paging.faults.count > 0 ? paging.faults : paging.migrations).longest});
}

} // namespace warpline
