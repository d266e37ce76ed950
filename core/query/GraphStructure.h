#pragma once

#include "core/model/GraphEdges.h"

#include <map>
#include <set>
#include <vector>

namespace warpline {

class Trace;

struct RecordedNode {
    NodeType type = NodeType::Unknown;
    std::vector<std::uint64_t> awaited;
};

/// By the ids of nodes, so that those of one graph are side by side.
using GraphStructure = std::map<std::uint64_t, RecordedNode>;

/// Of those graphs of one process, as far as it was recorded. Imported traces have none.
GraphStructure graphStructureOf(const Trace& trace, std::uint32_t process, const std::set<std::uint32_t>& graphs);

} // namespace warpline
