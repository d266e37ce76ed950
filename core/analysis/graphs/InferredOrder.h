#pragma once

#include "core/base/Time.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace warpline {

/// The edges of a graph, told from the times of one launch. A node is taken to follow those that have ended with
/// nothing after them, or else to branch off where the last one did.
class InferredOrder {
public:
    /// In order of start. Sets `awaited` to the nodes that it follows.
    void add(std::uint32_t node, TimeRange range, std::vector<std::uint32_t>& awaited)
    {
        constexpr std::size_t mostBranches = 256;
        const bool isTooWide = m_ends.size() > mostBranches;
        std::optional<Time> latest;
        awaited.clear();
        std::erase_if(m_ends, [&](const End& earlier) {
            // The next kernel may be let in while the last blocks of one still run.
            if (earlier.range.end > range.start + (earlier.range.duration() / 8) && !isTooWide)
                return false;
            awaited.push_back(earlier.node);
            if (earlier.range.end > latest) {
                latest = earlier.range.end;
                m_lastFork = earlier.node;
            }
            return true;
        });
        if (awaited.empty() && m_lastFork)
            awaited.push_back(*m_lastFork);
        m_ends.push_back({node, range});
    }

    /// Those that no other follows.
    std::vector<std::uint32_t> ends() const
    {
        std::vector<std::uint32_t> nodes(m_ends.size());
        std::ranges::transform(m_ends, nodes.begin(), &End::node);
        return nodes;
    }

private:
    struct End {
        std::uint32_t node = 0;
        TimeRange range;
    };

    std::vector<End> m_ends;
    std::optional<std::uint32_t> m_lastFork;
};

} // namespace warpline
