#include "capture/replay/LineSampler.h"

#include <array>
#include <bit>
#include <span>

namespace warpline {
namespace {

constexpr std::size_t placesInBuffer = 4096;

/// As a power of two, in cycles. Each multiprocessor then gives some 10,000 samples, or as many as it can.
std::uint32_t samplingPeriodFor(Time duration)
{
    constexpr Time nanosecondsPerCycleOfPeriod = 8192;
    return std::clamp<std::uint32_t>(
        static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(duration / nanosecondsPerCycleOfPeriod))),
        5, 31);
}

} // namespace

void LineSampler::learnReasons()
{
    std::size_t count = 0;
    CUpti_PCSamplingGetNumStallReasonsParams number{CUpti_PCSamplingGetNumStallReasonsParamsSize, nullptr, m_context,
                                                    &count};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingGetNumStallReasons, &number);
    m_indices.resize(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
    std::vector<char*> pointers(count);
    std::ranges::transform(texts, pointers.begin(), [](auto& text) { return text.data(); });
    CUpti_PCSamplingGetStallReasonsParams list{
        CUpti_PCSamplingGetStallReasonsParamsSize, nullptr, m_context, count, m_indices.data(), pointers.data()};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingGetStallReasons, &list);

    // The others are totals, or count some of the same samples again.
    constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
    m_reasons.clear();
    for (std::size_t each = 0; each < count; ++each) {
        if (const std::string_view name = pointers[each]; name.starts_with(prefix) && !name.ends_with("_not_issued")) {
            const std::string_view reason = name.substr(prefix.size());
            m_reasons[m_indices[each]] = reason == "no_instructions" ? "no_instruction" : reason;
        }
    }
}

void LineSampler::configure(Time duration)
{
    m_stalls.assign(placesInBuffer * m_indices.size(), {});
    m_places.assign(placesInBuffer, {});
    for (std::size_t each = 0; each < placesInBuffer; ++each) {
        m_places[each].size = sizeof(CUpti_PCSamplingPCData);
        m_places[each].stallReason = m_stalls.data() + (each * m_indices.size());
    }
    m_buffer = {.size = sizeof m_buffer, .collectNumPcs = placesInBuffer, .pPcData = m_places.data()};

    std::vector<CUpti_PCSamplingConfigurationInfo> settings;
    const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
        return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
    };
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {samplingPeriodFor(duration)};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {m_indices.size(), m_indices.data()};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
        CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {&m_buffer};
    CUpti_PCSamplingConfigurationInfoParams configuration{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                                          m_context, settings.size(), settings.data()};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingSetConfigurationAttribute, &configuration);
}

void LineSampler::begin(CUcontext context, const WantedLaunch& launch)
{
    m_context = context;
    CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, context};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingEnable, &enable);
    learnReasons();
    configure(launch.duration);
    CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, context};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingStart, &start);
}

std::uint64_t LineSampler::drainInto(Counts& counts)
{
    std::uint64_t samples = 0;
    for (const CUpti_PCSamplingPCData& place :
         std::span(m_places).first(std::min(m_buffer.totalNumPcs, m_places.size()))) {
        const auto line = m_cubins.lineAt(place.cubinCrc, place.functionName, place.pcOffset);
        for (const CUpti_PCSamplingStallReason& stall : std::span(place.stallReason, place.stallReasonCount)) {
            const auto reason = m_reasons.find(stall.pcSamplingStallReasonIndex);
            samples += reason == m_reasons.end() ? 0 : stall.samples;
            if (line && reason != m_reasons.end())
                counts[*line][reason->second] += stall.samples;
        }
    }
    m_buffer.totalNumPcs = 0;
    return samples;
}

void LineSampler::end(ReplayResult& result)
{
    LineProfile& profile = result.measurement.source;
    Counts counts;
    CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, m_context};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingStop, &stop);
    // CUPTI fills the buffer by itself when the kernel ends, and keeps what does not fit until it is asked.
    profile.samples = drainInto(counts);
    CUpti_PCSamplingGetDataParams more{CUpti_PCSamplingGetDataParamsSize, nullptr, m_context, &m_buffer};
    for (bool hasMore = true; hasMore;) {
        WARPLINE_CUPTI(m_cupti, cuptiPCSamplingGetData, &more);
        hasMore = m_buffer.totalNumPcs > 0;
        profile.samples += drainInto(counts);
    }
    CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr, m_context};
    WARPLINE_CUPTI(m_cupti, cuptiPCSamplingDisable, &disable);
    profile.samples += drainInto(counts);

    for (const auto& [place, byReason] : counts) {
        SourceLine& line = profile.lines.emplace_back(SourceLine{place.first, place.second});
        for (const auto& [reason, samples] : byReason)
            line.stalls.push_back({reason, samples});
    }
    if (profile.lines.empty())
        profile.problem = profile.samples == 0 ? "The kernel was too short to be sampled." : noLineInfo;
}

} // namespace warpline
