#pragma once

#include "core/protocol/RecordProtocol.h"

#include <optional>
#include <string>
#include <vector>

namespace warpline {

/// As the options of `warpline sweep` take them.
struct SweepSettings {
    std::string sizes = "1K:256M:x4";
    int repeats = 3;
    std::string formulas; ///< Between semicolons.

    std::vector<std::string> eachFormula() const;
    bool operator==(const SweepSettings&) const = default;
};

/// What to run and how. The strings are bytes, so a command from the shell reaches the target unchanged.
struct ProfileSettings {
    std::vector<std::string> command;
    std::string folder; ///< Empty for our own.
    std::vector<std::string> environment;
    std::string input;    ///< Relative to `folder`. Empty to type in the console.
    double timeLimit = 0; ///< Seconds; 0 for none.
    std::optional<unsigned> gpu;
    CaptureSwitches switches;
    std::string traceFolder;
    std::optional<SweepSettings> sweep; ///< In place of the switches and of all that follows.
    double delay = 0;                   ///< Seconds.
    double duration = 0;                ///< Seconds; 0 for no end.
    bool followsProfilerApi = false;
    std::string nvtxRange;
    bool isArmed = false;           ///< `duration` is then that of each trigger.
    double keep = 0;                ///< Seconds; 0 for all.
    std::string triggerFile;        ///< For either of those. May be empty.
    std::optional<double> slowStep; ///< For `keep`, as --slow-step takes it.
    std::string host;               ///< As ssh takes it; empty for this machine. Paths may then begin with ~.
    std::string prefix;             ///< What starts Warpline on that host, such as "srun --gpus 1".

    /// What follows `warpline record`, or for a sweep `warpline sweep`.
    std::vector<std::string> recordArguments(const std::string& output) const;

    /// The part of them that says how to start the program, and the command.
    std::vector<std::string> targetArguments() const;

    bool operator==(const ProfileSettings&) const = default;
};

} // namespace warpline
