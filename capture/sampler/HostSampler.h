#pragma once

#include "capture/CaptureSettings.h"

#include <memory>

namespace warpline {

/// Samples the stacks and states of a program's threads, and of all that it starts, into a journal of its own. It works
/// on two threads of the launcher. It only reads from the program, and never stops it.
class HostSampler {
public:
    /// For `settings.snapshotInterval`: 0 if snapshots could disturb a program on this machine.
    static Time snapshotIntervalFor(Time interval);

    /// `ignored` is a child of ours that is no part of the program.
    HostSampler(const CaptureSettings& settings, Time interval, int target, int ignored);
    HostSampler(const HostSampler&) = delete;
    HostSampler& operator=(const HostSampler&) = delete;
    ~HostSampler();

    /// Returns once all is written.
    void finish();
    /// What could not be sampled so far, and why, in whole sentences.
    std::vector<std::string> limits() const;

private:
    class Rounds;
    std::unique_ptr<Rounds> m_rounds;
};

} // namespace warpline
