#pragma once

#include "core/analysis/operators/OperatorTimes.h"

namespace warpline {

/// What is not known is empty.
struct OperatorWords {
    std::string name;
    std::string shapes; ///< This and the next are JSON.
    std::string types;
    std::string module;
    std::string line;
};

OperatorWords wordsOfOperator(const Trace& trace, OperatorSites& sites, SignatureId signature, StackId stack);

/// "bf16 4096×1024, 1024×50257": only the tensors.
std::string inputsInBrief(const std::string& shapes, const std::string& types);

std::string_view titleOf(NumberType precision);
std::string_view titleOf(TrainingPass pass);

/// What the trace's operators cover and lack, or why it has none, in whole sentences.
std::vector<std::string> notesOnOperators(const Trace& trace, const OperatorTimes& times);

/// Whether it is Warpline's own recording of PyTorch, without operators.
bool couldHaveOperators(const Trace& trace);

} // namespace warpline
