#pragma once

#include "core/analysis/path/PathTimes.h"
#include "core/present/Details.h"
#include "core/present/tables/Table.h"

namespace warpline {

struct PathTable {
    Table table;
    std::vector<Event> examples; ///< For each row.
};

/// For people, a program that has a loop is told of its steady step first.
PathTable pathTable(const Simulation& simulation, std::vector<PathTime> times, bool isForPeople);
PathTable overlapTable(const Simulation& simulation);

/// What sets the length of a step, or without a loop of the run. Empty if there is no work.
std::string sentenceOnPath(const Simulation& simulation, std::span<const PathTime> times);
/// Which part of the trace it is about, if not all.
std::string scopeOfPath(const Simulation& simulation);

/// What some work waited for, and its slack.
struct WorkDependencies {
    Details::Group group;
    std::vector<Event> awaited; ///< The other work that it depends on; first what held it up, if work did.
};
WorkDependencies dependenciesOf(const Trace& trace, const Event& work);

} // namespace warpline
