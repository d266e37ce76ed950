#include "capture/replay/RangeMeter.h"

#include "capture/replay/LaunchCall.h"
#include "core/model/CommandLine.h"

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>

#include <cmath>
#include <utility>

namespace warpline {
namespace {

/// One more than is expected, to notice if another kernel slips in.
constexpr std::uint32_t roomForRanges = 2;

} // namespace

RangeMeter::Setup RangeMeter::setUp(CUcontext context, CUdevice device) const
{
    const std::string name = Chip::nameOfGpu(m_plan.library, static_cast<unsigned>(device));
    CUpti_Profiler_GetCounterAvailability_Params query{CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE,
                                                       nullptr, context};
    WARPLINE_CUPTI(m_cupti, cuptiProfilerGetCounterAvailability, &query);
    Chip::Image availability(query.counterAvailabilityImageSize);
    query.pCounterAvailabilityImage = availability.data();
    WARPLINE_CUPTI(m_cupti, cuptiProfilerGetCounterAvailability, &query);

    Setup setup{std::make_unique<Chip>(m_plan.library, name, std::move(availability))};
    for (const std::string& alternatives : m_plan.counters) {
        const std::vector<std::string> names = splitList(alternatives, '|');
        const auto first = std::ranges::find_if(names, [&](const std::string& each) { return setup.chip->has(each); });
        if (first != names.end() && std::ranges::count(setup.names, *first) == 0)
            setup.names.push_back(*first);
    }
    if (!setup.names.empty())
        setup.configuration = setup.chip->configure(setup.names);
    return setup;
}

void RangeMeter::prepareData()
{
    std::vector<const char*> names(m_setup->names.size());
    std::ranges::transform(m_setup->names, names.begin(), &std::string::c_str);
    CUpti_RangeProfiler_GetCounterDataSize_Params size{CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
                                                       nullptr,
                                                       m_profiler.get(),
                                                       names.data(),
                                                       names.size(),
                                                       roomForRanges,
                                                       roomForRanges};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerGetCounterDataSize, &size);
    m_data.assign(size.counterDataSize, 0);
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear{
        CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, m_profiler.get(), m_data.size(),
        m_data.data()};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerCounterDataImageInitialize, &clear);
}

void RangeMeter::begin(CUcontext context, const WantedLaunch& launch)
{
    const auto device = static_cast<CUdevice>(launch.key.device);
    if (!m_setups.contains(device))
        m_setups[device] = setUp(context, device);
    m_setup = &m_setups[device];
    if (m_setup->names.empty())
        return;

    CUpti_RangeProfiler_Enable_Params enable{CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE, nullptr, context};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerEnable, &enable);
    m_profiler = {enable.pRangeProfilerObject, [this](CUpti_RangeProfiler_Object* profiler) {
                      CUpti_RangeProfiler_Disable_Params disable{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                                                 nullptr, profiler};
                      WARPLINE_TRY_CUPTI(m_cupti, cuptiRangeProfilerDisable, &disable);
                  }};
    prepareData();
    CUpti_RangeProfiler_SetConfig_Params setting{CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
                                                 nullptr,
                                                 m_profiler.get(),
                                                 m_setup->configuration.size(),
                                                 m_setup->configuration.data(),
                                                 m_data.size(),
                                                 m_data.data(),
                                                 CUPTI_AutoRange,
                                                 CUPTI_KernelReplay,
                                                 roomForRanges};
    setting.numNestingLevels = setting.minNestingLevel = setting.targetNestingLevel = 1;
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerSetConfig, &setting);
    CUpti_RangeProfiler_Start_Params start{CUpti_RangeProfiler_Start_Params_STRUCT_SIZE, nullptr, m_profiler.get()};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerStart, &start);
}

void RangeMeter::end(ReplayResult& result)
{
    const std::shared_ptr<CUpti_RangeProfiler_Object> profiler = std::exchange(m_profiler, nullptr);
    if (!profiler) {
        result.measurement.note = "This GPU has none of the metrics that were asked for.";
        return;
    }
    CUpti_RangeProfiler_Stop_Params stop{CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr, profiler.get()};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerStop, &stop);
    CUpti_RangeProfiler_DecodeData_Params decode{CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE, nullptr,
                                                 profiler.get()};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerDecodeData, &decode);
    CUpti_RangeProfiler_GetCounterDataInfo_Params info{CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE,
                                                       nullptr, m_data.data(), m_data.size()};
    WARPLINE_CUPTI(m_cupti, cuptiRangeProfilerGetCounterDataInfo, &info);
    if (const std::size_t ranges = info.numTotalRanges + decode.numOfRangeDropped;
        ranges != 1 || info.numTotalRanges != 1) {
        result.measurement.note = "The counters saw " + std::to_string(ranges) +
                                  " kernels where one was launched, so their values were not kept.";
        return;
    }
    for (std::size_t index = 0; const double value : m_setup->chip->evaluate(m_data, m_setup->names)) {
        if (const std::string& name = m_setup->names[index++]; std::isfinite(value)) {
            result.measurement.readings.push_back({static_cast<std::uint32_t>(result.metrics.size()), value});
            result.metrics.push_back(m_setup->chip->describe(name));
        }
    }
}

} // namespace warpline
