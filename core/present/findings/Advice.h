#pragma once

// The words for each kind of fault. One that has none fails the build.

#include "core/analysis/findings/Faults.h"
#include "core/present/tables/Table.h"

namespace warpline {

/// All of it is plain text, in whole sentences but for the title.
struct Advice {
    std::string_view kind; ///< For programs. Never changes.
    std::string title;
    std::string evidence;
    std::string arithmetic;
    std::string remedy;
    std::string callSite;
    Table::Row host; ///< As blameCells() gives them; empty if it is not about a host function.
};

/// One remedy, as the users of each framework would apply it.
struct Remedies {
    std::string_view cuda;
    std::string_view openAcc;
    std::string_view openMp;
    std::string_view pyTorch;
    std::string_view jax;
    std::string_view cuPy;
    std::string_view anyOther; ///< Also for those above that are empty.
};

/// A fault, and the program that has it.
struct Case : Fault {
    const Trace& trace;
    const Program& program;

    std::string choose(const Remedies& remedies) const;
    /// "once", "3 times", "300 times (3 per step)"
    std::string howOften(std::uint64_t count) const;
};

Advice adviceOn(const Case& found, const fault::BlockingCall& facts);
Advice adviceOn(const Case& found, const fault::SlowLaunches& facts);
Advice adviceOn(const Case& found, const fault::LaunchBound& facts);
Advice adviceOn(const Case& found, const fault::Allocation& facts);
Advice adviceOn(const Case& found, const fault::HostCode& facts);
Advice adviceOn(const Case& found, const fault::HostFunction& facts);
Advice adviceOn(const Case& found, const fault::Throttling& facts);
Advice adviceOn(const Case& found, const fault::SlowCalls& facts);
Advice adviceOn(const Case& found, const fault::ProfilerCost& facts);
Advice adviceOn(const Case& found, const fault::ModuleLoad& facts);
Advice adviceOn(const Case& found, const fault::PageableCopies& facts);
Advice adviceOn(const Case& found, const fault::SmallCopies& facts);
Advice adviceOn(const Case& found, const fault::UnhiddenCopies& facts);
Advice adviceOn(const Case& found, const fault::SmallGrids& facts);
Advice adviceOn(const Case& found, const fault::InKernel& facts);
Advice adviceOn(const Case& found, const fault::DefaultStream& facts);
Advice adviceOn(const Case& found, const fault::FailedCalls& facts);
Advice adviceOn(const Case& found, const fault::LateStarts& facts);
Advice adviceOn(const Case& found, const fault::CopyBound& facts);
Advice adviceOn(const Case& found, const fault::UnifiedMemory& facts);
Advice adviceOn(const Case& found, const fault::Fp32Products& facts);
Advice adviceOn(const Case& found, const fault::LayoutTransposes& facts);
Advice adviceOn(const Case& found, const fault::UnfusedOptimizer& facts);
Advice adviceOn(const Case& found, const fault::SlowProduct& facts);
Advice adviceOn(const Case& found, const fault::UnfusedElementwise& facts);
Advice adviceOn(const Case& found, const fault::OutOfMemory& facts);
Advice adviceOn(const Case& found, const fault::LateRanks& facts);
Advice adviceOn(const Case& found, const fault::ExposedCommunication& facts);
Advice adviceOn(const Case& found, const fault::StuckRanks& facts);
Advice adviceOn(const Case& found, const fault::Stalled& facts);

/// The ids of `blame` are those of `trace`.
std::string remedyForHostFunction(const Trace& trace, const HostBlame& blame, bool isStartUp);

/// A kernel's bare name, cut off where libraries go on to list its tile sizes.
std::string nameInSentence(std::string_view kernel);
/// " at solver.cu:88", or nothing.
std::string atCallSite(const std::string& site);

} // namespace warpline
