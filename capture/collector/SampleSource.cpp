#include "capture/collector/SampleSource.h"

#include "capture/chip/Refusals.h"
#include "capture/chip/SampledCounters.h"
#include "core/model/CommandLine.h"

#include <cupti_pmsampling.h>

#include <cmath>
#include <utility>

namespace warpline {
namespace {

/// A large GPU writes about 10 kB for each sample, into pinned memory of the process.
constexpr std::size_t hardwareBufferBytes = std::size_t{32} << 20;

template <typename Work>
auto explainingFailure(const Work& work)
{
    try {
        return work();
    } catch (const CuptiError& error) {
        throw Error(explainRefusal(error, Sharing::None));
    } catch (const Error& error) {
        throw Error(sentenceOf(error.what()));
    }
}

Chip::Image availabilityOf(const CounterLibrary& cupti, unsigned device)
{
    CUpti_PmSampling_GetCounterAvailability_Params ask{CUpti_PmSampling_GetCounterAvailability_Params_STRUCT_SIZE,
                                                       nullptr, device};
    WARPLINE_CUPTI(cupti, cuptiPmSamplingGetCounterAvailability, &ask);
    Chip::Image image(ask.counterAvailabilityImageSize);
    ask.pCounterAvailabilityImage = image.data();
    WARPLINE_CUPTI(cupti, cuptiPmSamplingGetCounterAvailability, &ask);
    return image;
}

/// Otherwise one overflow of the GPU's buffer ends the sampling. Older headers have no such choice.
void keepLatest(auto& config)
{
    if constexpr (requires { config.hwBufferAppendMode; })
        config.hwBufferAppendMode = static_cast<decltype(config.hwBufferAppendMode)>(1);
}

} // namespace

class SampleSource::Session {
public:
    Session(const std::string& cuptiPath, unsigned device, Time interval)
        : m_cupti(cuptiPath),
          m_chipName(Chip::nameOfGpu(cuptiPath, device)),
          m_chip(cuptiPath, m_chipName, availabilityOf(m_cupti, device), Chip::Use::Samples),
          m_counters(countersToSample(m_chip))
    {
        CUpti_PmSampling_Enable_Params enable{CUpti_PmSampling_Enable_Params_STRUCT_SIZE, nullptr, device};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingEnable, &enable);
        m_sampler = {enable.pPmSamplingObject, [this](CUpti_PmSampling_Object* old) {
                         CUpti_PmSampling_Disable_Params end{CUpti_PmSampling_Disable_Params_STRUCT_SIZE, nullptr, old};
                         WARPLINE_TRY_CUPTI(m_cupti, cuptiPmSamplingDisable, &end);
                     }};
        configure(interval);
        makeEmptyData();
        CUpti_PmSampling_Start_Params start{CUpti_PmSampling_Start_Params_STRUCT_SIZE, nullptr, m_sampler.get()};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingStart, &start);
    }

    /// What does not fit into the data is dropped by CUPTI, not kept for the next call.
    std::vector<Sample> take()
    {
        m_data = m_emptyData; // Several times faster than having CUPTI initialise it again.
        CUpti_PmSampling_DecodeData_Params decode{CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE, nullptr,
                                                  m_sampler.get(), m_data.data(), m_data.size()};
        const CUptiResult result = WARPLINE_TRY_CUPTI(m_cupti, cuptiPmSamplingDecodeData, &decode);
        if (result != CUPTI_SUCCESS && decode.overflow != 0)
            throw Error("its buffer overflowed; choose a longer --sample-interval");
        m_cupti.check(result, "cuptiPmSamplingDecodeData");
        CUpti_PmSampling_GetCounterDataInfo_Params info{CUpti_PmSampling_GetCounterDataInfo_Params_STRUCT_SIZE, nullptr,
                                                        m_data.data(), m_data.size()};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingGetCounterDataInfo, &info);
        std::vector<Sample> samples;
        for (std::size_t index = 0; index < info.numCompletedSamples; ++index) {
            // The very first holds whatever was counted before the start.
            if (std::exchange(m_hasBegun, true))
                evaluate(index, samples);
        }
        return samples;
    }

    void stop()
    {
        CUpti_PmSampling_Stop_Params stop{CUpti_PmSampling_Stop_Params_STRUCT_SIZE, nullptr, m_sampler.get()};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingStop, &stop);
    }

private:
    void configure(Time interval)
    {
        // These chips have no timer for it, and count cycles of a clock that runs at about 1.5 GHz.
        const bool isTuring = m_chipName.starts_with("TU");
        const bool countsCycles = isTuring || m_chipName == "GA100";
        CUpti_PmSampling_SetConfig_Params config{CUpti_PmSampling_SetConfig_Params_STRUCT_SIZE,
                                                 nullptr,
                                                 m_sampler.get(),
                                                 m_counters.configuration.size(),
                                                 m_counters.configuration.data(),
                                                 hardwareBufferBytes,
                                                 static_cast<std::uint64_t>(countsCycles ? interval * 3 / 2 : interval),
                                                 countsCycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                                              : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL};
        if (!isTuring)
            keepLatest(config);
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingSetConfig, &config);
    }

    void makeEmptyData()
    {
        std::vector<char*> names = pointersTo(m_counters.names);
        CUpti_PmSampling_GetCounterDataSize_Params size{CUpti_PmSampling_GetCounterDataSize_Params_STRUCT_SIZE,
                                                        nullptr,
                                                        m_sampler.get(),
                                                        const_cast<const char**>(names.data()),
                                                        m_counters.names.size(),
                                                        capacity};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingGetCounterDataSize, &size);
        m_emptyData.resize(size.counterDataSize);
        CUpti_PmSampling_CounterDataImage_Initialize_Params start{
            CUpti_PmSampling_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, m_sampler.get(),
            m_emptyData.size(), m_emptyData.data()};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingCounterDataImageInitialize, &start);
    }

    void evaluate(std::size_t index, std::vector<Sample>& samples) const
    {
        CUpti_PmSampling_CounterData_GetSampleInfo_Params info{
            CUpti_PmSampling_CounterData_GetSampleInfo_Params_STRUCT_SIZE,
            nullptr,
            m_sampler.get(),
            m_data.data(),
            m_data.size(),
            index};
        WARPLINE_CUPTI(m_cupti, cuptiPmSamplingCounterDataGetSampleInfo, &info);
        const TimeRange range{static_cast<Time>(info.startTimestamp), static_cast<Time>(info.endTimestamp)};
        if (!range.isValid() || range.duration() == 0)
            return;
        for (std::size_t counter = 0; const double value : m_chip.evaluate(m_data, m_counters.names, index)) {
            const Sampled quantity = m_counters.quantities[counter++];
            const double amount =
                isActivity(quantity) ? std::min(value, 100.0) / 100 * static_cast<double>(range.duration()) : value;
            if (std::isfinite(amount) && (amount >= 0.5 || quantity == Sampled::DramRead))
                samples.push_back({range, quantity, static_cast<std::uint64_t>(std::llround(amount))});
        }
    }

    CounterLibrary m_cupti;
    std::string m_chipName;
    Chip m_chip;
    SampledCounters m_counters; ///< CUPTI goes on reading their configuration.
    Chip::Image m_emptyData;
    Chip::Image m_data;
    std::shared_ptr<CUpti_PmSampling_Object> m_sampler;
    bool m_hasBegun = false;
};

SampleSource::SampleSource(const std::string& cuptiPath, unsigned device, Time interval)
    : m_session(explainingFailure([&] { return std::make_unique<Session>(cuptiPath, device, interval); }))
{
}

SampleSource::~SampleSource() = default;

std::vector<Sample> SampleSource::take()
{
    return explainingFailure([&] { return m_session->take(); });
}

void SampleSource::stop()
{
    explainingFailure([&] { m_session->stop(); });
}

} // namespace warpline
