#pragma once

#include "core/analysis/operators/OperatorTimes.h"
#include "core/present/tables/Table.h"

namespace warpline {

/// Layer is Module, with the modules that differ only in their number as one.
enum class OperatorGrouping : std::uint8_t { Name, Shapes, Module, Layer, Pass, Line };

struct OperatorTable {
    Table table;
    std::vector<Event> examples; ///< For each row, its longest work or else a call.
};

/// The costliest on the GPU come first. Modules are a tree, depth first, which is indented for people.
OperatorTable operatorsTable(const Trace& trace, const OperatorTimes& times, OperatorGrouping by, bool isForPeople);

/// One row: how much of the GPU's time has an operator, and the step's FLOPs.
Table operatorTotalsTable(const OperatorTimes& times);

/// The calls of one operator with one set of shapes.
struct RooflinePoint {
    std::string name;
    std::string inputs;
    OperatorCost::Family family = OperatorCost::Family::Product;
    NumberType precision = NumberType::Unknown;
    double flopsPerByte = 0;
    double rate = 0;
    Time time = 0;
    double peakFlops = 0; ///< This and the next are 0 where they are not known.
    double peakBandwidth = 0;
    Event example;
};

/// The costliest first.
std::vector<RooflinePoint> rooflineOf(const Trace& trace, const OperatorTimes& times);

} // namespace warpline
