#include "capture/collector/RangeTrigger.h"

#include <cupti_nvtx_cbid.h>
#include <pthread.h>

#include <algorithm>
#include <array>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace warpline {
namespace {

/// All parameters of these calls are pointers or ids of 64 bits.
template <typename Value>
Value parameterOf(const CUpti_NvtxData& data, std::size_t index)
{
    return static_cast<const Value*>(data.functionParams)[index];
}

} // namespace

std::span<const CUpti_CallbackId> RangeTrigger::callbacks()
{
    static constexpr std::array<CUpti_CallbackId, 13> ids{
        CUPTI_CBID_NVTX_nvtxRangeStartA,          CUPTI_CBID_NVTX_nvtxRangeStartW,
        CUPTI_CBID_NVTX_nvtxRangeStartEx,         CUPTI_CBID_NVTX_nvtxRangeEnd,
        CUPTI_CBID_NVTX_nvtxRangePushA,           CUPTI_CBID_NVTX_nvtxRangePushW,
        CUPTI_CBID_NVTX_nvtxRangePushEx,          CUPTI_CBID_NVTX_nvtxRangePop,
        CUPTI_CBID_NVTX_nvtxDomainRangeStartEx,   CUPTI_CBID_NVTX_nvtxDomainRangeEnd,
        CUPTI_CBID_NVTX_nvtxDomainRangePushEx,    CUPTI_CBID_NVTX_nvtxDomainRangePop,
        CUPTI_CBID_NVTX_nvtxDomainRegisterStringA};
    return ids;
}

bool RangeTrigger::onCall(CUpti_CallbackId id, const CUpti_NvtxData& data)
{
    const auto pointer = [&](std::size_t index) { return parameterOf<const void*>(data, index); };
    const std::scoped_lock lock(m_mutex);
    const std::size_t before = m_depths.size() + m_started.size();
    switch (id) {
    case CUPTI_CBID_NVTX_nvtxRangePushA: push(nullptr, names(parameterOf<const char*>(data, 0))); break;
    case CUPTI_CBID_NVTX_nvtxRangePushW: push(nullptr, names(parameterOf<const wchar_t*>(data, 0))); break;
    case CUPTI_CBID_NVTX_nvtxRangePushEx: push(nullptr, isNameIn(pointer(0))); break;
    case CUPTI_CBID_NVTX_nvtxDomainRangePushEx: push(pointer(0), isNameIn(pointer(1))); break;
    case CUPTI_CBID_NVTX_nvtxRangePop: pop(nullptr); break;
    case CUPTI_CBID_NVTX_nvtxDomainRangePop: pop(pointer(0)); break;
    case CUPTI_CBID_NVTX_nvtxRangeStartA: start(data, names(parameterOf<const char*>(data, 0))); break;
    case CUPTI_CBID_NVTX_nvtxRangeStartW: start(data, names(parameterOf<const wchar_t*>(data, 0))); break;
    case CUPTI_CBID_NVTX_nvtxRangeStartEx: start(data, isNameIn(pointer(0))); break;
    case CUPTI_CBID_NVTX_nvtxDomainRangeStartEx: start(data, isNameIn(pointer(1))); break;
    case CUPTI_CBID_NVTX_nvtxRangeEnd: m_started.erase(parameterOf<std::uint64_t>(data, 0)); break;
    case CUPTI_CBID_NVTX_nvtxDomainRangeEnd: m_started.erase(parameterOf<std::uint64_t>(data, 1)); break;
    case CUPTI_CBID_NVTX_nvtxDomainRegisterStringA:
        if (data.functionReturnValue && names(parameterOf<const char*>(data, 1)))
            m_handles.insert(*static_cast<const void* const*>(data.functionReturnValue));
        break;
    default: break;
    }
    return m_depths.size() + m_started.size() != before;
}

bool RangeTrigger::isInside() const
{
    const std::scoped_lock lock(m_mutex);
    return !m_depths.empty() || !m_started.empty();
}

bool RangeTrigger::names(const char* text) const
{
    return text && m_name == text;
}

/// For names in ASCII.
bool RangeTrigger::names(const wchar_t* text) const
{
    return text && std::ranges::equal(std::wstring_view(text), m_name);
}

bool RangeTrigger::isNameIn(const void* attributes) const
{
    const auto* given = static_cast<const nvtxEventAttributes_t*>(attributes);
    switch (given ? given->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII: return names(given->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return names(given->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED: return m_handles.contains(given->message.registered);
    default: return false;
    }
}

void RangeTrigger::push(const void* domain, bool matches)
{
    if (const std::pair key(::pthread_self(), domain); matches || m_depths.contains(key))
        ++m_depths[key];
}

void RangeTrigger::pop(const void* domain)
{
    if (const auto depth = m_depths.find({::pthread_self(), domain}); depth != m_depths.end() && --depth->second == 0)
        m_depths.erase(depth);
}

void RangeTrigger::start(const CUpti_NvtxData& data, bool matches)
{
    if (matches && data.functionReturnValue)
        m_started.insert(*static_cast<const std::uint64_t*>(data.functionReturnValue));
}

} // namespace warpline
