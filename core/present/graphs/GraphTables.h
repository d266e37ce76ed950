#pragma once

#include "core/analysis/graphs/Graphs.h"
#include "core/present/tables/Table.h"

#include <span>

namespace warpline {

/// A kernel's name, or else what kind of node it is.
std::string nameOfNode(const Trace& trace, const GraphNode& node);
/// What a launch takes, and where the edges are from.
std::string sentenceOnGraph(const LaunchedGraph& graph);

/// Only those with that id, if one is given. Throws if none has it.
std::vector<LaunchedGraph> chooseGraphs(std::vector<LaunchedGraph> graphs, std::optional<std::uint32_t> id);

Table graphsTable(const Trace& trace, std::span<const LaunchedGraph> graphs);
Table graphNodesTable(const Trace& trace, std::span<const LaunchedGraph> graphs);

} // namespace warpline
