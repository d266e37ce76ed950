#include "capture/chip/SampledCounters.h"

#include "core/model/Error.h"

#include <array>

namespace warpline {

SampledCounters countersToSample(Chip& chip)
{
    // Chips differ, so the first name of a quantity that fits counts. The GPU reads what comes in over PCIe.
    constexpr std::array<std::pair<Sampled, const char*>, 11> candidates{{
        {Sampled::DramRead, "dram__bytes_read.sum"},
        {Sampled::DramRead, "dram__bytes_op_read.sum"},
        {Sampled::DramWrite, "dram__bytes_write.sum"},
        {Sampled::DramWrite, "dram__bytes_op_write.sum"},
        {Sampled::SmActivity, "sm__cycles_active.avg.pct_of_peak_sustained_elapsed"},
        {Sampled::TensorActivity, "sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed"},
        {Sampled::TensorActivity, "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"},
        {Sampled::PcieIn, "pcie__read_bytes.sum"},
        {Sampled::PcieOut, "pcie__write_bytes.sum"},
        {Sampled::NvLinkIn, "nvlrx__bytes.sum"},
        {Sampled::NvLinkOut, "nvltx__bytes.sum"},
    }};
    SampledCounters chosen;
    for (const auto& [quantity, name] : candidates) {
        if (std::ranges::count(chosen.quantities, quantity) > 0 || !chip.has(name))
            continue;
        chosen.names.emplace_back(name);
        if (chip.configureAtOnce(chosen.names))
            chosen.quantities.push_back(quantity);
        else
            chosen.names.pop_back();
    }
    if (chosen.quantities.empty() || chosen.quantities.front() != Sampled::DramRead)
        throw Error("this GPU has no counters of DRAM traffic that can be sampled");
    chosen.configuration = chip.configureAtOnce(chosen.names).value();
    return chosen;
}

} // namespace warpline
