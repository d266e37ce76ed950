#include "core/analysis/host/Blame.h"

#include "core/model/Gap.h"
#include "core/query/Queries.h"

namespace warpline {
namespace {

/// The time of one stack and state.
struct Blamed {
    const HostTally::Entry* entry = nullptr;
    ThreadState state = ThreadState::Unknown;
    HostActivity activity = HostActivity::Other;
    std::vector<StackId> frames;
};
using BlamedList = std::vector<const Blamed*>;

Time timeOf(const BlamedList& all)
{
    Time time = 0;
    for (const Blamed* each : all)
        time += each->entry->time;
    return time;
}

/// Those with the value that has most time.
BlamedList commonest(const BlamedList& all, const auto& valueOf)
{
    std::map<std::uint64_t, BlamedList> groups;
    for (const Blamed* each : all)
        groups[static_cast<std::uint64_t>(std::invoke(valueOf, *each))].push_back(each);
    return std::ranges::max_element(groups, {}, [](const auto& group) { return timeOf(group.second); })->second;
}

void addEntries(HostTally::Entries& sum, const HostTally::Entries& more)
{
    for (const auto& [signature, entry] : more)
        sum[signature].add(entry);
}

class Blamer {
public:
    Blamer(const Trace& trace, HostStacks& stacks, const HostTally::Awaited& awaited)
        : m_trace(trace), m_stacks(stacks), m_awaited(awaited)
    {
    }

    std::vector<HostBlame> blame(const HostTally::Entries& entries) &&
    {
        std::vector<Blamed> all;
        Time total = 0;
        for (const auto& [id, entry] : entries) {
            const Signature& signature = m_trace.signature(id);
            all.push_back(
                {&entry, stateOf(signature), activityOf(entry.longest.sample), m_stacks.ownFrames(signature.stack.id)});
            total += entry.time;
        }
        std::map<int, BlamedList> classes;
        for (const Blamed& each : all)
            classes[classOf(each)].push_back(&each);
        const Time bar = std::max<Time>(total / 4, 1);
        BlamedList rest;
        for (const auto& [kind, members] : classes) {
            if (kind != 0 && timeOf(members) >= bar)
                addInnermost(members, 0, timeOf(members) / 2);
            else
                std::ranges::copy(members, std::back_inserter(rest));
        }
        if (rest = split(rest, 0, bar); timeOf(rest) >= bar)
            add(rest, rest, 0);
        std::ranges::stable_sort(m_found, std::greater(), &HostBlame::time);
        return std::move(m_found);
    }

private:
    HostActivity activityOf(const Event& sample) const
    {
        return m_trace.catalog().processes[m_trace.trackOf(sample).process].name == "ptxas"
                   ? HostActivity::Ptxas
                   : m_stacks.gistOf(m_trace.signature(sample.signature).stack.id).activity;
    }

    static int classOf(const Blamed& each)
    {
        if (isCompiling(each.activity))
            return -1;
        const bool isAnywhere =
            each.state == ThreadState::Gc || each.state == ThreadState::Gil || each.state == ThreadState::NoCore;
        // Importing makes the garbage that is collected during it.
        return isAnywhere && each.activity != HostActivity::Importing ? static_cast<int>(each.state) : 0;
    }

    /// By the function at that depth. Those that end before it go to `ended`.
    std::map<std::uint32_t, BlamedList> calledAt(const BlamedList& all, std::size_t depth, BlamedList& ended)
    {
        std::map<std::uint32_t, BlamedList> groups;
        for (const Blamed* each : all)
            (each->frames.size() > depth ? groups[m_stacks.frameOf(each->frames[depth]).key] : ended).push_back(each);
        return groups;
    }

    /// `all` have their first `depth` functions in common. Returns those that no function further in has taken.
    BlamedList split(const BlamedList& all, std::size_t depth, Time bar)
    {
        constexpr std::size_t deepest = 512;
        BlamedList left;
        for (auto& [function, group] : calledAt(all, depth, left)) {
            if (timeOf(group) >= bar && depth < deepest)
                group = split(group, depth + 1, bar);
            if (timeOf(group) >= bar)
                addInnermost(group, depth + 1, timeOf(group) / 4 * 3);
            else
                std::ranges::copy(group, std::back_inserter(left));
        }
        return left;
    }

    /// As one, under the innermost function that has over `least` of their time.
    void addInnermost(const BlamedList& all, std::size_t depth, Time least)
    {
        for (BlamedList inner = all;; ++depth) {
            BlamedList ended;
            const auto groups = calledAt(inner, depth, ended);
            const auto most =
                std::ranges::find_if(groups, [&](const auto& group) { return timeOf(group.second) > least; });
            if (most == groups.end()) {
                add(all, inner, depth);
                return;
            }
            inner = most->second;
        }
    }

    /// The function is the last of the `depth` that `inner` have in common.
    void add(const BlamedList& all, const BlamedList& inner, std::size_t depth)
    {
        BlamedList best = commonest(commonest(inner, &Blamed::state), &Blamed::activity);
        if (depth > 0)
            best =
                commonest(best, [&](const Blamed& each) { return m_trace.stackEntry(each.frames[depth - 1]).frame; });
        const Blamed& example =
            **std::ranges::max_element(best, {}, [](const Blamed* each) { return each->entry->time; });
        HostBlame& found =
            m_found.emplace_back(HostBlame{{depth > 0 ? example.frames[depth - 1] : 0, example.entry->longest.sample,
                                            example.state, example.activity, timeOf(all)}});
        HostTally::Entry sum;
        HostTally::Entries others;
        for (const Blamed* each : all) {
            found.byState.at(static_cast<std::size_t>(each->state)) += each->entry->time;
            sum.add(*each->entry);
            if (const auto awaited = m_awaited.find(each->entry->longest.sample.signature); awaited != m_awaited.end())
                addEntries(others, awaited->second);
        }
        found.gap = sum.gap;
        if (sum.withAwaited * 2 < found.time)
            return;
        for (const auto& [signature, entry] : others)
            found.allAwaited += entry.time;
        if (const std::vector<HostBlame> awaited = Blamer(m_trace, m_stacks, {}).blame(others); !awaited.empty())
            found.awaited = static_cast<const HostSpot&>(awaited.front());
        if (found.awaited && isCompiling(found.awaited->activity))
            found.activity = std::max(found.activity, found.awaited->activity);
    }

    const Trace& m_trace;
    HostStacks& m_stacks;
    const HostTally::Awaited& m_awaited;
    std::vector<HostBlame> m_found;
};

} // namespace

void HostTally::Entry::add(const Entry& other)
{
    if (other.longest.time > longest.time) {
        longest = other.longest;
        gap = other.gap;
    }
    time += other.time;
    withAwaited += other.withAwaited;
}

void HostTally::addGap(const Trace& trace, HostWaits& waits, const Event& gap, const Event& call, InCuda inCuda)
{
    waits.forEachSample(call, HostWaits::partBefore(call, gap.range()),
                        [&](const SampleShare& own, std::span<const SampleShare> awaited) {
                            m_sampled += own.time;
                            const Signature& signature = trace.signature(own.sample.signature);
                            if (const HostStacks::Gist& gist = waits.stacks().gistOf(signature.stack.id);
                                inCuda == InCuda::LeftOut && gist.isInCuda && !isCompiling(gist.activity) &&
                                stateOf(signature) != ThreadState::NoCore)
                                return;
                            m_entries[own.sample.signature].add({own, gap, own.time, awaited.empty() ? 0 : own.time});
                            for (const SampleShare& share : awaited)
                                m_awaited[own.sample.signature][share.sample.signature].add({share, gap, share.time});
                        });
}

void HostTally::add(const HostTally& other)
{
    m_sampled += other.m_sampled;
    addEntries(m_entries, other.m_entries);
    for (const auto& [signature, entries] : other.m_awaited)
        addEntries(m_awaited[signature], entries);
}

Time HostTally::counted() const
{
    Time time = 0;
    for (const auto& [signature, entry] : m_entries)
        time += entry.time;
    return time;
}

std::vector<HostBlame> HostTally::blame(const Trace& trace, HostStacks& stacks) const
{
    return Blamer(trace, stacks, m_awaited).blame(m_entries);
}

void HostTally::addIfTelling(const Trace& trace, HostWaits& waits, const Event& gap)
{
    const Time shortest = std::max(trace.catalog().run.hostInterval / 2, 250 * microsecond);
    if (waits.isEmpty() || gap.duration() < shortest)
        return;
    const GapCause cause = causeOf(trace.signature(gap.signature));
    const std::optional<Event> call = isOfLaunchingThread(cause) ? launchOf(trace, gap).call : std::nullopt;
    const Time length = call ? HostWaits::partBefore(*call, gap.range()).duration() : 0;
    if (length < shortest)
        return;
    HostTally one;
    one.addGap(trace, waits, gap, *call, isMostlyHostCode(cause) ? InCuda::LeftOut : InCuda::Counted);
    if (one.sampled() >= length / 2)
        add(one);
}

std::vector<HostBlame> blameForGap(const Trace& trace, HostWaits& waits, const Event& gap)
{
    HostTally tally;
    tally.addIfTelling(trace, waits, gap);
    return tally.blame(trace, waits.stacks());
}

} // namespace warpline
