#pragma once

#include "core/model/RecordProtocol.h"

#include <optional>
#include <string>
#include <vector>

namespace warpline {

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

    /// What follows `warpline record`.
    std::vector<std::string> recordArguments(const std::string& output) const;

    /// The part of them that says how to start the program, and the command.
    std::vector<std::string> targetArguments() const;

    bool operator==(const ProfileSettings&) const = default;
};

} // namespace warpline
