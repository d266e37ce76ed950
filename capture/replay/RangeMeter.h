#pragma once

#include "capture/chip/Chip.h"
#include "capture/chip/CounterLibrary.h"
#include "capture/replay/Meter.h"

#include <map>

struct CUpti_RangeProfiler_Object;

namespace warpline {

/// Reads the hardware's counters. CUPTI runs the kernel once for each group of them, and restores its memory in
/// between.
class RangeMeter : public Meter {
public:
    explicit RangeMeter(const ReplayPlan& plan) : m_plan(plan), m_cupti(plan.library) {}

    void begin(CUcontext context, const WantedLaunch& launch) override;
    void end(ReplayResult& result) override;

private:
    struct Setup {
        std::unique_ptr<Chip> chip;
        std::vector<std::string> names;
        Chip::Image configuration;
    };

    Setup setUp(CUcontext context, CUdevice device) const;
    void prepareData();

    const ReplayPlan& m_plan;
    CounterLibrary m_cupti;
    std::map<CUdevice, Setup> m_setups;
    const Setup* m_setup = nullptr;
    std::shared_ptr<CUpti_RangeProfiler_Object> m_profiler; ///< Only during a launch, so that the others run freely.
    Chip::Image m_data;
};

} // namespace warpline
