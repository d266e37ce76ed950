#pragma once

#include "capture/launcher/Recording.h"
#include "core/model/ByteFormulas.h"

namespace warpline {

struct SweepOptions {
    RecordOptions run; ///< Its output is the sweep's file. Its target has marks where the size goes.
    std::vector<std::uint64_t> sizes;
    unsigned repeats = 3;
    ByteFormulas formulas; ///< Without any, counters give the bytes.
    std::string title;
};

struct SweepListener {
    /// `number` counts from 1, and `runs` is the most that there will be.
    std::function<void(int number, int runs, const std::string& doing)> began;
    std::function<void(int pid)> started;
    /// The file has all that is known of the step. Unless it is over, more runs will follow.
    std::function<void(const SweepStep& step, bool isOver)> saved;
    std::function<void(const std::string& message)> warned;
};

struct SweepEnd {
    Sweep sweep;
    bool wasInterrupted = false;
    bool byCtrlC = false;
};

/// Runs the program at each size, and writes the file anew after each run. Throws LaunchError if the program cannot be
/// started at all.
SweepEnd sweep(const SweepOptions& options, const SweepListener& listener);

} // namespace warpline
