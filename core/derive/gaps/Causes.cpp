#include "core/derive/gaps/Causes.h"

#include "core/derive/Pass.h"
#include "core/store/GraphLaunches.h"

namespace warpline {
namespace {

Time overlapOf(const Event& event, TimeRange range)
{
    return std::max(std::min(event.end, range.end) - std::max(event.start, range.start), Time{0});
}

/// By name, since other tools' files have no more.
Activity activityOfOverhead(std::string_view name)
{
    const auto mentions = [&](std::string_view part) {
        return !std::ranges::search(name, part, {}, [](unsigned char letter) { return std::tolower(letter); }).empty();
    };
    if (mentions("load") || mentions("compil") || mentions("jit"))
        return Activity::LoadingModules;
    return mentions("command buffer") ? Activity::Launching : Activity::Profiler;
}

/// Splits a gap by what its launching thread did, up to the end of the launch call.
class Splitter {
public:
    Splitter(GapContext& around, const GapSetting& gap, GapStory& story)
        : m_around(around),
          m_call(*gap.call),
          m_range{gap.range.start, std::min(gap.range.end, m_call.end)},
          m_story(story)
    {
        story.timeIn(Activity::Launched) = gap.range.end - m_range.end;
        EventWindow& window = around.threadOf(m_call);
        for (m_now = m_range.start; m_now < m_range.end;) {
            const TimeRange slice{m_now, std::min(m_range.end, window.stepFrom(m_now))};
            for (std::span<const Event> rest = window.gather(slice); !rest.empty(); rest = rest.subspan(1)) {
                advanceTo(rest.front().start);
                enter(rest.front(), rest.size() > 1 ? rest[1].start : -timeLimit);
            }
            advanceTo(slice.end);
            m_depth = 0;
        }
    }

    const std::optional<Event>& longestIn(Activity activity) const
    {
        return m_longest.at(static_cast<std::size_t>(activity));
    }
    /// The first call, queries apart, that had not ended when the gap began.
    const std::optional<Event>& first() const { return m_first; }

private:
    Activity activityOfCall(const Event& call) const
    {
        switch (const CallRole role = m_around.signatures.roleOf(call)) {
        case CallRole::Allocate:
        case CallRole::Free: return Activity::Allocating;
        case CallRole::LoadModule: return Activity::LoadingModules;
        case CallRole::Launch:
        case CallRole::GraphLaunch:
        case CallRole::AsyncCopy: return Activity::Launching;
        default:
            if (call == m_call)
                return Activity::Launching;
            return role == CallRole::BlockingCopy || isSynchronize(role) ? Activity::Blocked : Activity::OtherCalls;
        }
    }

    void enter(const Event& event, Time nextStart)
    {
        const Signature& signature = m_around.signatures.of(event);
        const bool isOverhead = signature.kind == EventKind::Overhead;
        // Overhead of no known thread counts only within this one's calls, or where one follows on it at once.
        constexpr Time atOnce = 100 * microsecond;
        const bool leadsToCall = nextStart >= event.end && nextStart - event.end < atOnce;
        const bool isOthers = isOverhead && (event.threadOfOverhead() == 0
                                                 ? m_depth == 0 && !leadsToCall
                                                 : event.threadOfOverhead() != m_around.trace.trackOf(m_call).thread);
        if (isOthers || event.end <= m_now || m_depth == m_open.size())
            return;
        const Activity activity =
            isOverhead ? activityOfOverhead(m_around.trace.text(signature.name)) : activityOfCall(event);
        if (!m_first && !isOverhead && m_around.signatures.roleOf(event) != CallRole::Query)
            m_first = event;
        // Within a call, only what says more than that call counts.
        if (m_depth > 0 && (activity < Activity::Allocating || activity == m_open.at(m_depth - 1).second))
            return;
        m_open.at(m_depth++) = {event.end, activity};
        if (std::optional<Event>& longest = m_longest.at(static_cast<std::size_t>(activity));
            !longest || overlapOf(event, m_range) > overlapOf(*longest, m_range))
            longest = event;
    }

    void advanceTo(Time time)
    {
        while (m_depth > 0 && m_open.at(m_depth - 1).first <= time) {
            const auto [end, activity] = m_open.at(--m_depth);
            spend(activity, end);
        }
        spend(m_depth == 0 ? Activity::HostCode : m_open.at(m_depth - 1).second, time);
    }

    void spend(Activity activity, Time until)
    {
        m_story.timeIn(activity) += std::max(until, m_now) - m_now;
        m_now = std::max(until, m_now);
    }

    GapContext& m_around;
    const Event& m_call;
    TimeRange m_range;
    GapStory& m_story;
    Time m_now = 0;
    std::array<std::pair<Time, Activity>, 8> m_open{}; ///< The ends of the events that the thread is within.
    std::size_t m_depth = 0;
    std::array<std::optional<Event>, activityCount> m_longest;
    std::optional<Event> m_first;
};

/// The innermost range or operator of the call's thread that covers half of the gap. It must then cover its middle.
std::optional<Event> rangeOver(GapContext& around, const Event& call, TimeRange gap)
{
    const Time middle = gap.start + (gap.duration() / 2);
    std::optional<Event> innermost;
    for (const Event& range : around.rangesOf(call).gather({middle, middle})) {
        if (overlapOf(range, gap) >= gap.duration() - (gap.duration() / 2) &&
            (!innermost || range.duration() <= innermost->duration()))
            innermost = range;
    }
    return innermost;
}

std::optional<GapCause> causeOfLargest(Activity activity)
{
    switch (activity) {
    case Activity::Profiler: return GapCause::Profiler;
    case Activity::LoadingModules: return GapCause::ModuleLoad;
    case Activity::Allocating: return GapCause::Allocation;
    default: return std::nullopt;
    }
}

/// Work that was launched in a pause runs after all that was launched before it, which may be long after the pause.
bool coversPause(GapContext& around, const GapSetting& gap)
{
    EventWindow& window = around.unrecorded(gap.next);
    if (window.isEmpty())
        return false;
    const Time from = gap.previousCall ? gap.previousCall->end : gap.range.start;
    const Time to = gap.call ? gap.call->start : gap.range.end;
    return from < to &&
           std::ranges::any_of(
               window.gather({from, to}),
               [&](const Event& event) {
                   return static_cast<Unrecorded>(around.signatures.of(event).subtype) == Unrecorded::Paused;
               });
}

/// For a gap that began before its launch call returned.
std::pair<GapCause, std::optional<Event>> blameThread(GapContext& around, const GapSetting& gap, GapStory& story)
{
    const Time duration = gap.range.duration();
    const Splitter splitter(around, gap, story);
    if (splitter.first())
        story.blocker = blockerOf(around, gap, *splitter.first());
    if (const std::optional<GapCause> cause = causeOfLargest(story.largestPart()))
        return {*cause, splitter.longestIn(story.largestPart())};
    if (const Time after = story.timeIn(Activity::Launched); after > std::max(longestLaunchGap, duration / 2)) {
        const std::optional<Event> awaited = awaitedBy(around, gap);
        story.isLate = !awaited;
        return {awaited ? GapCause::Dependency : GapCause::Unknown, awaited};
    }
    if (story.blocker && (duration < longestLaunchGap || duration - story.blocker->blocked <= story.blocker->blocked))
        return {story.blocker->isCopy ? GapCause::SyncCopy : GapCause::Synchronize, story.blocker->call};
    for (const Activity activity : {Activity::OtherCalls, Activity::Blocked}) {
        if (const std::optional<Event>& call = splitter.longestIn(activity);
            call && call->duration() > longestLaunchGap && overlapOf(*call, gap.range) > duration / 2)
            return {GapCause::Driver, call};
    }
    const std::optional<Event>& launch = splitter.longestIn(Activity::Launching);
    story.isSlowLaunch = duration >= longestLaunchGap && launch && overlapOf(*launch, gap.range) > duration / 2;
    // CUDA loads a kernel's code in its first launch, and most tools do not record that apart.
    if (story.isSlowLaunch && gap.isFirstLaunch && launch->correlation == gap.call->correlation)
        return {GapCause::ModuleLoad, launch};
    if (duration < longestLaunchGap || story.timeIn(Activity::Launching) > duration / 2)
        return {GapCause::LaunchBound, std::nullopt};
    const std::optional<Event> range = rangeOver(around, *gap.call, gap.range);
    return {GapCause::HostCode, range || !gap.previousCall ? range : rangeOver(around, *gap.previousCall, gap.range)};
}

} // namespace

GapStory explainGap(GapContext& around, const GapSetting& gap)
{
    GapStory story;
    if (coversPause(around, gap)) {
        story.cause = GapCause::Paused;
        return story;
    }
    // Work that starts before its call shows that the clocks disagree, so the thread's calls say nothing of the gap.
    if (const Time early = gap.call ? gap.call->start - gap.next.start : 0;
        early > std::max(clockTolerance, gap.range.duration() / 10)) {
        story.timeIn(Activity::Launched) = gap.range.duration();
        return story;
    }
    if (gap.call && gap.call->end > gap.range.start) {
        std::tie(story.cause, story.culprit) = blameThread(around, gap, story);
        return story;
    }
    story.timeIn(Activity::Launched) = gap.range.duration();
    if (gap.call)
        story.culprit = awaitedBy(around, gap);
    // The body of a conditional node has no call, and takes the GPU longer to begin and to leave.
    const bool endsInBody = isInBody(gap.next, around.signatures.of(gap.next));
    const bool isBesideBody = endsInBody || isInBody(gap.previous, around.signatures.of(gap.previous));
    const Time longest = isBesideBody ? 2 * longestTurnaround : longestTurnaround;
    if (story.culprit)
        story.cause = GapCause::Dependency;
    else if ((gap.call || endsInBody) && gap.range.duration() < longest)
        story.cause = GapCause::Turnaround;
    story.isLate = gap.call && !story.culprit && gap.range.duration() > longestLaunchGap;
    return story;
}

} // namespace warpline
