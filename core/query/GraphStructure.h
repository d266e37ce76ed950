#pragma once

#include "core/model/GraphEdges.h"

#include <map>
#include <set>
#include <vector>

namespace warpline {

class Trace;

struct RecordedNode {
    NodeType type = NodeType::Unknown;
    /// The first nodes of a body wait for its owner, and what follows the owner waits for the last ones.
    std::vector<std::uint64_t> awaited;
    std::uint64_t owner = 0; ///< The node whose body it is in.
};

/// By the ids of nodes, so that those of one graph are side by side.
using GraphStructure = std::map<std::uint64_t, RecordedNode>;

/// Of those graphs of one process, or else of all, as far as it was recorded. Imported traces have none.
GraphStructure graphStructureOf(const Trace& trace, std::uint32_t process, const std::set<std::uint32_t>& graphs = {});

} // namespace warpline
