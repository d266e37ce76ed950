#pragma once

#include "capture/replay/Cubins.h"
#include "capture/replay/Meter.h"

#include <cupti_pcsampling.h>

namespace warpline {

/// Samples the program counters of warps, and sums them up by source line.
class LineSampler : public Meter {
public:
    LineSampler(const CounterLibrary& cupti, const Cubins& cubins) : m_cupti(cupti), m_cubins(cubins) {}

    void begin(CUcontext context, const WantedLaunch& launch) override;
    void end(ReplayResult& result) override;

private:
    using Counts = std::map<std::pair<std::string, std::uint32_t>, std::map<std::string, std::uint64_t>>;

    void learnReasons();
    void configure(Time duration);
    /// Takes what is in the buffer. Returns the number of samples.
    std::uint64_t drainInto(Counts& counts);

    const CounterLibrary& m_cupti;
    const Cubins& m_cubins;
    CUcontext m_context = nullptr;
    std::vector<std::uint32_t> m_indices;
    std::map<std::uint32_t, std::string> m_reasons;
    std::vector<CUpti_PCSamplingStallReason> m_stalls;
    std::vector<CUpti_PCSamplingPCData> m_places;
    CUpti_PCSamplingData m_buffer{};
};

} // namespace warpline
