#pragma once

// The structure of an executable graph is stored as events at the moment of its instantiation: one for each edge, one
// with Flag::ToOwner for each node in a body, and one for each other node that waits for none. The subtype is the
// NodeType of the node that waits.

#include <cstdint>

namespace warpline {

/// CUDA's numbers, plus one.
enum class NodeType : std::uint32_t {
    Unknown = 0,
    Kernel = 1,
    Copy = 2,
    Memset = 3,
    Host = 4,
    ChildGraph = 5,
    Empty = 6,
    EventWait = 7,
    EventRecord = 8,
    SemaphoreSignal = 9,
    SemaphoreWait = 10,
    Allocation = 11,
    Release = 12,
    MemoryOperations = 13,
    Conditional = 14,
};

/// Such a node can take any time, and leaves no record of it.
constexpr bool canHoldUp(NodeType type)
{
    return type == NodeType::Host || type == NodeType::EventWait || type == NodeType::SemaphoreWait ||
           type == NodeType::MemoryOperations;
}

constexpr bool hasBody(NodeType type)
{
    return type == NodeType::Conditional || type == NodeType::ChildGraph;
}

/// A node's id has that of its graph in its upper half. The nodes of a body have that of the executable graph.
constexpr std::uint32_t graphOfNode(std::uint64_t node)
{
    return static_cast<std::uint32_t>(node >> 32);
}

} // namespace warpline
