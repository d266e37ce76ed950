#include "core/analysis/steps/StepComparison.h"

#include "core/analysis/steps/StepProfile.h"
#include "core/model/Names.h"

#include <cmath>
#include <set>

namespace warpline {
namespace {

using ProfileKey = StepProfile::Key;

/// Finds the kernels that were renamed, fused or split: those that only one step has, between the same neighbours as
/// some that only the other has.
class PlaceMatcher {
public:
    explicit PlaceMatcher(const std::array<StepProfile, 2>& profiles) : m_profiles(profiles)
    {
        const std::array runs{runsOf(0), runsOf(1)};
        for (const auto& [place, before] : runs[0]) {
            const auto after = runs[1].find(place);
            if (after == runs[1].end())
                continue;
            const bool areAsMany = before.size() == after->second.size();
            for (std::size_t index = 0; index < before.size(); ++index)
                unite(after->second[areAsMany ? index : 0], before[index]);
            for (const ProfileKey& key : areAsMany ? std::span<const ProfileKey>() : after->second)
                unite(after->second.front(), key);
        }
    }

    /// The same for all that are one thing.
    ProfileKey groupOf(ProfileKey key) const
    {
        for (auto next = m_leaders.find(key); next != m_leaders.end(); next = m_leaders.find(key))
            key = next->second;
        return key;
    }

private:
    /// By the kernels before and after; the first of each place.
    std::map<std::pair<ProfileKey, ProfileKey>, std::vector<ProfileKey>> runsOf(std::size_t side) const
    {
        const std::set<ProfileKey> others(m_profiles.at(1 - side).keys.begin(), m_profiles.at(1 - side).keys.end());
        std::map<std::pair<ProfileKey, ProfileKey>, std::vector<ProfileKey>> runs;
        ProfileKey previous;
        std::vector<ProfileKey> run;
        const auto endRun = [&](const ProfileKey& next) {
            if (!run.empty())
                runs.try_emplace({previous, next}, std::exchange(run, {}));
            previous = next;
        };
        for (const ProfileKey& key : m_profiles.at(side).keys) {
            if (std::get<EventKind>(key) != EventKind::Kernel)
                continue;
            if (others.contains(key))
                endRun(key);
            else
                run.push_back(key);
        }
        endRun({});
        return runs;
    }

    void unite(const ProfileKey& a, const ProfileKey& b)
    {
        if (const auto [first, other] = std::pair(groupOf(a), groupOf(b)); first != other)
            m_leaders[other] = first;
    }

    const std::array<StepProfile, 2>& m_profiles;
    std::map<ProfileKey, ProfileKey> m_leaders;
};

void addShare(StepShare& sum, const StepShare& more)
{
    sum.example = more.time > sum.time || !sum.example ? more.example : sum.example;
    sum.time += more.time;
    sum.calls += more.calls;
    sum.variance += more.variance;
    sum.names.insert(sum.names.end(), more.names.begin(), more.names.end());
}

/// The first of each group with the first, and so on. Where one side has fewer, each takes the one at the nearest place
/// in its step.
std::vector<std::pair<std::size_t, std::size_t>> matchWork(const std::array<StepProfile, 2>& profiles,
                                                           const PlaceMatcher& matcher)
{
    std::map<ProfileKey, std::array<std::vector<std::size_t>, 2>> groups;
    for (const std::size_t side : {0U, 1U}) {
        for (std::size_t index = 0; const ProfileKey& key : profiles.at(side).keys)
            groups[matcher.groupOf(key)].at(side).push_back(index++);
    }
    std::vector<std::pair<std::size_t, std::size_t>> matches;
    for (const auto& [key, sides] : groups) {
        const std::size_t fewer = sides[0].size() <= sides[1].size() ? 0 : 1;
        const std::vector<std::size_t>& others = sides.at(1 - fewer);
        for (std::size_t place = 0; const std::size_t own : sides.at(fewer)) {
            const std::size_t wanted = own * profiles.at(1 - fewer).keys.size() / profiles.at(fewer).keys.size();
            auto other = std::min(std::ranges::lower_bound(others, wanted), others.end() - 1);
            if (sides[0].size() == sides[1].size())
                other = others.begin() + static_cast<std::ptrdiff_t>(place++);
            else if (other != others.begin() && other[-1] + *other > 2 * wanted)
                --other;
            matches.push_back(fewer == 0 ? std::pair(own, *other) : std::pair(*other, own));
        }
    }
    return matches;
}

} // namespace

double StepChange::noise() const
{
    return 3 * std::sqrt(sides[0].variance + sides[1].variance);
}

bool StepComparison::hasGrownBy(double percent) const
{
    return whole.change() > whole.sides[0].time * percent / 100 && whole.change() > whole.noise();
}

StepComparison compareSteps(const Trace& before, const Trace& after, StepGrouping by, const Progress& progress)
{
    std::array<StepProfile, 2> profiles;
    for (const std::size_t side : {0U, 1U}) {
        std::optional<StepProfile> profile = stepProfileOf(side == 0 ? before : after, by, progress);
        if (!profile)
            throw Error(std::string(side == 0 ? "the earlier" : "the later") +
                        " trace has no steady steps to compare; `warpline report steps` tells what was found");
        profiles.at(side) = std::move(*profile);
    }
    const PlaceMatcher matcher(profiles);
    StepComparison result{{profiles[0].steps, profiles[1].steps},
                          {profiles[0].typical, profiles[1].typical},
                          {.part = StepChange::Part::Whole, .sides = {profiles[0].whole, profiles[1].whole}}};
    std::map<ProfileKey, StepChange> changes;
    for (const std::size_t side : {0U, 1U}) {
        for (const auto& [key, share] : profiles.at(side).shares) {
            const auto& [part, kind, cause, name] = key;
            addShare(
                changes.try_emplace(matcher.groupOf(key), StepChange{part, kind, cause}).first->second.sides.at(side),
                share);
        }
        result.work.at(side) = profiles.at(side).work;
    }
    for (auto& [key, change] : changes)
        result.changes.push_back(std::move(change));
    std::ranges::stable_sort(result.changes, std::greater(),
                             [](const StepChange& each) { return std::abs(each.change()); });
    result.matches = matchWork(profiles, matcher);
    return result;
}

std::string commonNameOf(const Trace& trace, const Signature& signature)
{
    // Nsight Systems writes template arguments in a way of its own, so a kernel's symbol is demangled again.
    const std::string& symbol = trace.text(signature.symbol);
    const std::string demangled = demangle(symbol);
    return demangled == symbol ? trace.text(signature.name) : demangled;
}

std::string withoutSpaces(std::string name)
{
    std::erase(name, ' ');
    return name;
}

} // namespace warpline
