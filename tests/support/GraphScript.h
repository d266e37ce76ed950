#pragma once

#include "core/model/GraphEdges.h"
#include "tests/support/Script.h"

namespace warpline::test {

/// A script of graphs. A node is known by its graph and its index there.
class GraphScript : public Script {
public:
    static std::uint64_t node(std::uint32_t graph, std::uint32_t index) { return (std::uint64_t{graph} << 32) | index; }

    /// Records a node, and those of its graph that it waits for.
    void declare(std::uint64_t id, NodeType type, const std::vector<std::uint32_t>& awaited = {})
    {
        const Signature edge{.kind = EventKind::GraphEdge, .subtype = static_cast<std::uint32_t>(type)};
        if (awaited.empty())
            add({.kind = TrackKind::GraphEdges}, edge, "Graph edge", {}, {.detail = id});
        for (const std::uint32_t index : awaited)
            add({.kind = TrackKind::GraphEdges}, edge, "Graph edge", {},
                {.amount = node(graphOfNode(id), index), .detail = id});
    }

    void putInBody(std::uint64_t id, std::uint32_t owner)
    {
        Signature edge{.kind = EventKind::GraphEdge, .subtype = static_cast<std::uint32_t>(NodeType::Kernel)};
        edge.set(Flag::ToOwner);
        add({.kind = TrackKind::GraphEdges}, edge, "Graph edge", {},
            {.amount = node(graphOfNode(id), owner), .detail = id});
    }

    Event run(std::string_view name, std::uint64_t id, Time start, Time end, std::uint64_t correlation,
              std::uint32_t inStream = defaultStream)
    {
        return add(stream(inStream), {.kind = EventKind::Kernel, .graph = graphOfNode(id)}, name, micros(start, end),
                   {.correlation = correlation, .detail = id});
    }

    /// Ten launches of graph 2, a millisecond apart. "left" and "right" follow "split". A host node follows "right",
    /// and "join" waits for that and for "left". "late" follows only "right", though it starts just as "left" ends.
    void launchBranches(bool recordsEdges)
    {
        for (const auto& [index, awaited] : std::map<std::uint32_t, std::vector<std::uint32_t>>{
                 {0, {}}, {1, {0}}, {2, {0}}, {3, {2}}, {4, {1, 3}}, {5, {2}}}) {
            if (recordsEdges)
                declare(node(2, index), index == 3 ? NodeType::Host : NodeType::Kernel, awaited);
        }
        for (Time at = 1000; at <= 10'000; at += 1000) {
            const std::uint64_t call = host("cudaGraphLaunch", at, at + 5).correlation;
            run("split", node(2, 0), at + 10, at + 110, call);
            run("left", node(2, 1), at + 111, at + 411, call);
            run("right", node(2, 2), at + 112, at + 410, call, 8);
            run("late", node(2, 5), at + 412, at + 450, call, 8);
            run("join", node(2, 4), at + 700, at + 900, call);
            host("cudaDeviceSynchronize", at + 5, at + 905);
        }
    }

    /// Ten launches of graph 4, whose WHILE node runs its body three times between "begin" and "finish".
    void launchLoops()
    {
        declare(node(4, 0), NodeType::Kernel);
        declare(node(4, 1), NodeType::Conditional, {0});
        declare(node(4, 2), NodeType::Kernel, {1});
        declare(node(4, 4), NodeType::Kernel, {3});
        putInBody(node(4, 3), 1);
        putInBody(node(4, 4), 1);
        for (Time at = 20'000; at < 30'000; at += 1000) {
            const std::uint64_t call = host("cudaGraphLaunch", at, at + 5).correlation;
            run("begin", node(4, 0), at + 10, at + 50, call);
            for (Time round = at + 60; round < at + 660; round += 200) {
                run("relax", node(4, 3), round, round + 150, 0);
                run("test", node(4, 4), round + 151, round + 190, 0);
            }
            run("finish", node(4, 2), at + 660, at + 700, call);
            host("cudaDeviceSynchronize", at + 5, at + 705);
        }
    }
};

} // namespace warpline::test
