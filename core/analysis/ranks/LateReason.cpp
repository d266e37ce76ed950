// Compares what a late rank did in a step with what a rank did that waited for it.

#include "core/analysis/ranks/Stragglers.h"
#include "core/base/Matching.h"
#include "core/model/Gap.h"
#include "core/model/Names.h"
#include "core/model/Operators.h"
#include "core/model/Sensors.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"

#include <ranges>

namespace warpline {
namespace {

struct WorkSum {
    Time time = 0;
    std::uint64_t count = 0;
    double blocks = 0;
};

struct IdleStretch {
    TimeRange range;
    std::optional<Event> next; ///< The work or the call of MPI that ends it.
};

/// Of some stretches of one or more ranks.
struct Doings {
    std::map<std::string, WorkSum, std::less<>> kernels;
    Time computing = 0;
    Time copying = 0;
    Time idle = 0;
    double clockTimes = 0; ///< The integral of the clock over `clockedTime`.
    Time clockedTime = 0;
    Time throttled = 0;
    std::uint64_t throttleReasons = 0;

    double clock() const { return clockedTime == 0 ? 0 : clockTimes / static_cast<double>(clockedTime); }
};

std::vector<TrackId> tracksOfRank(const Trace& trace, const Rank& rank, TrackKind kind)
{
    std::vector<TrackId> tracks = tracksOfKinds(trace, {kind}, rank.origin.process);
    std::erase_if(tracks, [&](TrackId id) {
        return trace.catalog().tracks[id].isOnDevice() && trace.catalog().tracks[id].device != rank.device;
    });
    return tracks;
}

void addSensors(Doings& doings, const Trace& trace, const Rank& rank, TimeRange range)
{
    for (EventCursor cursor(trace, tracksOfRank(trace, rank, TrackKind::Sensors), range);
         const Event* reading = cursor.next();) {
        const Time time = reading->range().within(range).duration();
        const auto sensor = static_cast<Sensor>(trace.trackOf(*reading).subtype);
        if (sensor == Sensor::SmClock) {
            doings.clockTimes += static_cast<double>(reading->amount) * static_cast<double>(time);
            doings.clockedTime = saturatedSum(doings.clockedTime, time);
        } else if (sensor == Sensor::Throttling) {
            doings.throttled = saturatedSum(doings.throttled, time);
            doings.throttleReasons |= reading->amount;
        }
    }
}

/// Returns the stretches in which the rank neither works nor communicates, in its trace's times.
std::vector<IdleStretch> addDoings(Doings& doings, const Trace& trace, const Rank& rank, TimeRange inJob,
                                   const Progress& progress)
{
    const TimeRange range = TimeChange{-rank.offset}.of(inJob);
    std::vector<TrackId> tracks = tracksOfRank(trace, rank, TrackKind::Stream);
    if (const std::optional<TrackId> view = trace.find(communicationViewOf(rank.origin.process, rank.device)))
        tracks.push_back(*view);
    std::vector<IdleStretch> idle;
    Time covered = range.start;
    Time computed = range.start;
    const auto idleUntil = [&](Time time, std::optional<Event> next) {
        if (time > covered) {
            doings.idle = saturatedSum(doings.idle, time - covered);
            idle.push_back({{covered, time}, next});
        }
    };
    EventCursor cursor(trace, tracks, range);
    for (std::uint64_t done = 0; const Event* event = cursor.next(); ++done) {
        if (progress && done % 4096 == 0)
            progress(0);
        const Signature& signature = trace.signature(event->signature);
        const TimeRange own = event->range().within(range);
        if (signature.kind == EventKind::Collective && !signature.has(Flag::OnHost))
            continue;
        idleUntil(own.start, *event);
        if (signature.kind == EventKind::Copy || signature.kind == EventKind::Memset) {
            doings.copying = saturatedSum(doings.copying, std::max(own.end - std::max(own.start, covered), Time{0}));
        } else if (const std::string& name = trace.text(signature.name);
                   isWork(signature.kind) && !communicates(name)) {
            WorkSum& sum = doings.kernels[std::string(bareName(name))];
            sum = {saturatedSum(sum.time, own.duration()), sum.count + 1,
                   sum.blocks + static_cast<double>(signature.launch.grid.volume())};
            doings.computing =
                saturatedSum(doings.computing, std::max(own.end - std::max(own.start, computed), Time{0}));
            computed = std::max(computed, own.end);
        }
        covered = std::max(covered, own.end);
    }
    idleUntil(range.end, std::nullopt);
    addSensors(doings, trace, rank, range);
    return idle;
}

/// What the threads of one rank did while it was idle.
class IdleThreads {
public:
    IdleThreads(const Trace& trace, const Rank& rank)
        : m_trace(trace),
          m_waits(trace),
          m_ranges(trace, tracksOfKinds(trace, {TrackKind::Nvtx, TrackKind::Operators}, rank.origin.process))
    {
    }

    void add(const IdleStretch& idle)
    {
        constexpr Time shortest = 100 * microsecond;
        if (idle.range.duration() < shortest)
            return;
        m_time += idle.range.duration();
        const bool isCall = idle.next && m_trace.signature(idle.next->signature).kind == EventKind::Collective;
        std::optional<Event> call = idle.next && !isCall ? launchOf(m_trace, *idle.next).call : idle.next;
        if (call && !isCall)
            m_queued += std::max(idle.range.end - std::max(idle.range.start, call->end), Time{0});
        if (!call && m_lastCall)
            (call = m_lastCall)->end = idle.range.end;
        if (call && !m_waits.isEmpty())
            m_samples.addGap(m_trace, m_waits, {idle.range.start, idle.range.end, call->track}, *call,
                             HostTally::InCuda::Counted);
        m_lastCall = call;
        std::optional<Event> innermost;
        for (const Event& range : m_ranges.gather(idle.range)) {
            if (range.range().within(idle.range).duration() > idle.range.duration() / 2 &&
                !m_trace.nameOf(range).starts_with("ProfilerStep#") &&
                (!innermost || range.duration() <= innermost->duration()))
                innermost = range;
        }
        if (innermost)
            m_named[std::string(withoutCounters(m_trace.nameOf(*innermost)))] += idle.range.duration();
    }

    /// For much of that time, its next work had been launched already.
    bool waitsForGpu() const { return m_queued > m_time / 3; }

    void tell(LateReason& reason)
    {
        if (m_samples.sampled() > m_time / 2) {
            if (const std::vector<HostBlame> blames = m_samples.blame(m_trace, m_waits.stacks()); !blames.empty())
                reason.blame = blames.front();
        }
        const auto most = std::ranges::max_element(m_named, {}, [](const auto& each) { return each.second; });
        if (most != m_named.end() && most->second > m_time / 3)
            reason.name = most->first;
    }

private:
    const Trace& m_trace;
    HostWaits m_waits;
    EventWindow m_ranges;
    HostTally m_samples;
    std::map<std::string, Time> m_named;
    std::optional<Event> m_lastCall;
    Time m_time = 0;
    Time m_queued = 0;
};

bool sharesItsGpu(const Trace& trace, const Job& job, const Rank& rank)
{
    const auto uuidOf = [&](const Rank& each) {
        const Device* device = traceOf(trace, each).catalog().findDevice(each.origin.process, each.device);
        return device ? std::string_view(device->uuid) : std::string_view();
    };
    const std::string_view own = uuidOf(rank);
    return !own.empty() &&
           std::ranges::any_of(job.ranks, [&](const Rank& each) { return &each != &rank && uuidOf(each) == own; });
}

void compareKernels(LateReason& reason, const Doings& own, const Doings& usual)
{
    Time largest = 0;
    Time ofMoreWork = 0;
    for (const auto& [name, sum] : own.kernels) {
        const auto same = usual.kernels.find(name);
        const WorkSum other = same == usual.kernels.end() ? WorkSum() : same->second;
        const Time more = sum.time - other.time;
        if (more > 0 && (sum.count > other.count + (other.count / 20) || sum.blocks > other.blocks * 1.05))
            ofMoreWork = saturatedSum(ofMoreWork, more);
        if (more > std::max(largest, (reason.own - reason.usual) / 3)) {
            largest = more;
            reason.name = name;
        }
        reason.launches += sum.count;
    }
    for (const WorkSum& sum : usual.kernels | std::views::values)
        reason.usualLaunches += sum.count;
    reason.clock = own.clock();
    reason.usualClock = usual.clock();
    reason.throttleReasons = own.throttleReasons;
    // The lower clock must explain half of the difference.
    const double slower = static_cast<double>(reason.own) / static_cast<double>(std::max<Time>(reason.usual, 1));
    if (ofMoreWork > (reason.own - reason.usual) / 2)
        reason.kind = LateReason::Kind::MoreWork;
    else if (own.throttled > 0 && reason.clock > 0 && (reason.usualClock / reason.clock) - 1 > (slower - 1) / 2)
        reason.kind = LateReason::Kind::Throttling;
    else
        reason.kind = LateReason::Kind::SlowerKernels;
}

} // namespace

LateReason reasonFor(const Trace& trace, std::span<const LateStretch> stretches, const Progress& progress)
{
    const Job& job = jobOf(trace);
    LateReason reason{.stretches = stretches.size(), .rank = stretches.front().rank};
    IdleThreads threads(traceOf(trace, job.ranks[reason.rank]), job.ranks[reason.rank]);
    Doings own;
    Doings usual;
    Time wait = 0;
    for (const LateStretch& stretch : stretches) {
        wait = saturatedSum(wait, stretch.wait);
        const Rank& late = job.ranks[stretch.rank];
        for (const IdleStretch& idle : addDoings(own, traceOf(trace, late), late, stretch.range, progress)) {
            if (stretch.rank == reason.rank)
                threads.add(idle);
        }
        const Rank& other = job.ranks[stretch.usual];
        addDoings(usual, traceOf(trace, other), other, stretch.usualRange, progress);
    }
    const auto excess = [&](Time Doings::* figure) { return own.*figure - usual.*figure; };
    Time Doings::* most = std::ranges::max({&Doings::idle, &Doings::computing, &Doings::copying}, {}, excess);
    // A small difference cannot be what the others wait for.
    if (excess(most) <= wait / 4)
        return reason;
    reason.own = own.*most;
    reason.usual = usual.*most;
    if (most == &Doings::computing) {
        compareKernels(reason, own, usual);
    } else if (most == &Doings::idle) {
        reason.kind = LateReason::Kind::Host;
        threads.tell(reason);
    } else {
        reason.kind = LateReason::Kind::Copies;
    }
    if ((reason.kind == LateReason::Kind::SlowerKernels || (most == &Doings::idle && threads.waitsForGpu())) &&
        sharesItsGpu(trace, job, job.ranks[reason.rank]))
        reason.kind = LateReason::Kind::SharedGpu;
    return reason;
}

} // namespace warpline
