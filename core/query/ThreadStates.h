#pragma once

#include "core/store/Trace.h"

#include <deque>
#include <map>

namespace warpline {

/// Something kept for each thread of a trace, and found by any of that thread's tracks.
template <typename Kept>
class ByThread {
public:
    explicit ByThread(const Catalog& catalog)
    {
        std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> places;
        for (const Track& track : catalog.tracks)
            m_places.push_back(places.try_emplace({track.process, track.thread}, places.size()).first->second);
        m_all.resize(places.size());
    }

    std::optional<Kept>& operator[](TrackId track) { return m_all[m_places[track]]; }
    std::vector<std::optional<Kept>>& all() { return m_all; }

private:
    std::vector<std::size_t> m_places;
    std::vector<std::optional<Kept>> m_all;
};

/// A thread's latest states. GPU work comes in another order than its launches, but never far behind them.
template <typename State>
class RecentStates {
public:
    /// So many threads share the room.
    explicit RecentStates(std::size_t threads)
        : m_most(std::clamp<std::size_t>((1U << 20) / std::max<std::size_t>(threads, 1), 1U << 10, 1U << 17))
    {
    }

    /// In order of time.
    void add(Time since, State state)
    {
        if (m_states.size() == m_most)
            m_states.pop_front();
        m_states.emplace_back(since, std::move(state));
    }

    /// Null before the first that is left.
    const State* at(Time time) const
    {
        if (!m_states.empty() && m_states.back().first <= time)
            return &m_states.back().second;
        const auto later = std::ranges::upper_bound(m_states, time, {}, &std::pair<Time, State>::first);
        return later == m_states.begin() ? nullptr : &std::prev(later)->second;
    }

private:
    std::size_t m_most;
    std::deque<std::pair<Time, State>> m_states;
};

/// Whether `inner`, which begins no earlier, is part of `outer`. Rounding may have moved either end.
constexpr bool lastsThrough(const Event& outer, const Event& inner)
{
    return outer.end >= inner.start + (inner.duration() / 2);
}

} // namespace warpline
