#include "capture/collector/CallWatcher.h"

#include "capture/collector/NativeStack.h"
#include "core/base/Time.h"

#include <cstring>
#include <optional>

namespace warpline {
namespace {

/// An asynchronous copy that takes longer has waited for something. The others are too frequent for a stack each.
constexpr std::uint64_t slowCopy = 25 * microsecond;
constexpr std::size_t mostDescribed = 4096;

void* handleAt(const CUpti_CallbackData& data, std::size_t index)
{
    return static_cast<void* const*>(data.functionParams)[index];
}

std::optional<CUstream> streamIn(const CUpti_CallbackData& data, CallFacts::Takes takes)
{
    if (takes == CallFacts::Takes::Nothing || takes == CallFacts::Takes::Event)
        return std::nullopt;
    return static_cast<CUstream>(handleAt(data, takes == CallFacts::Takes::EventAndStream ? 1 : 0));
}

std::uint64_t eventIn(const CUpti_CallbackData& data, CallFacts::Takes takes)
{
    if (takes == CallFacts::Takes::Nothing || takes == CallFacts::Takes::Stream)
        return 0;
    return reinterpret_cast<std::uintptr_t>(handleAt(data, takes == CallFacts::Takes::StreamAndEvent ? 1 : 0));
}

} // namespace

void CallWatcher::enable(CUpti_SubscriberHandle subscriber) const
{
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
        for (CUpti_CallbackId id = 1; id < CallTable::idsPerApi; ++id) {
            if (m_calls[CallTable::idOf(domain, id)].kept != CallFacts::Kept::Never)
                m_cupti.enableCallback(1, subscriber, domain, id);
        }
    }
}

[[gnu::hot]] void CallWatcher::onEnter(CallId id, const CUpti_CallbackData& data)
{
    const CallFacts& facts = m_calls[id];
    CallLog::Lane& lane = m_log.lane();
    // The driver call that a runtime call makes for its work shares its correlation, and says nothing new.
    if (facts.kept == CallFacts::Kept::Never || lane.isWithin(data.correlationId))
        return;
    LoggedCall& call = lane.enter({.start = now(), .correlation = data.correlationId, .id = id});
    if (facts.kept == CallFacts::Kept::UnlessNotReady)
        return;
    // Before the call, the time that a stack takes is mostly hidden by the wait.
    if (facts.stack == CallFacts::Stack::Always) [[unlikely]]
        logWithStack(lane, call);
    else
        lane.log(call);
}

[[gnu::hot]] bool CallWatcher::onLeave(CallId id, const CUpti_CallbackData& data)
{
    const CallFacts& facts = m_calls[id];
    CallLog::Lane& lane = m_log.lane();
    LoggedCall* call = lane.leave(id, data.correlationId);
    if (!call)
        return false;
    call->result = facts.returnsResult && data.functionReturnValue
                       ? *static_cast<const std::uint32_t*>(data.functionReturnValue)
                       : 0;
    if (facts.kept == CallFacts::Kept::UnlessNotReady && call->result == CUDA_ERROR_NOT_READY)
        return false;
    call->context = data.contextUid;
    call->end = std::max(now(), call->start);
    // Only a call that has succeeded is known to have had valid handles.
    if (call->result == 0 && facts.takes != CallFacts::Takes::Nothing) [[unlikely]]
        noteHandles(*call, facts, data);
    if (facts.stack == CallFacts::Stack::IfSlow && call->end - call->start >= slowCopy) [[unlikely]]
        logWithStack(lane, *call);
    else
        lane.log(*call);
    return true;
}

void CallWatcher::noteHandles(LoggedCall& call, const CallFacts& facts, const CUpti_CallbackData& data) const
{
    call.event = eventIn(data, facts.takes);
    if (const std::optional<CUstream> stream = streamIn(data, facts.takes)) {
        const bool isDefault = !*stream || *stream == CU_STREAM_LEGACY || *stream == CU_STREAM_PER_THREAD;
        m_cupti.getStreamId(isDefault ? data.context : nullptr, *stream, facts.perThreadStream ? 1 : 0, &call.stream);
    }
}

bool CallWatcher::isLaunching() const
{
    return m_calls[m_log.currentCall()].queuesWork;
}

std::uint64_t CallWatcher::now() const
{
    std::uint64_t time = 0;
    m_cupti.getTimestamp(&time);
    return time;
}

[[gnu::noinline]] void CallWatcher::logWithStack(CallLog::Lane& lane, LoggedCall& call) const
{
    if (const std::string stack = m_python.take(); !stack.empty()) {
        lane.log(call, stack);
        return;
    }
    const std::vector<std::uintptr_t> addresses = takeNativeStack();
    call.hasNativeStack = true;
    lane.log(call, {reinterpret_cast<const char*>(addresses.data()), addresses.size() * sizeof(std::uintptr_t)});
}

std::string_view CallWatcher::describe(std::string_view addresses)
{
    if (const auto described = m_described.find(addresses); described != m_described.end())
        return described->second;
    if (m_described.size() == mostDescribed)
        m_described.clear();
    std::vector<std::uintptr_t> numbers(addresses.size() / sizeof(std::uintptr_t));
    std::memcpy(numbers.data(), addresses.data(), addresses.size());
    const std::scoped_lock lock(m_libraryMutex);
    return m_described.emplace(addresses, describeNativeStack(numbers)).first->second;
}

CallLog::Visit CallWatcher::describing(const CallLog::Visit& visit)
{
    return [this, &visit](std::uint32_t thread, const LoggedCall& call, std::string_view stack) {
        visit(thread, call, call.hasNativeStack && !stack.empty() ? describe(stack) : stack);
    };
}

void CallWatcher::read(const CallLog::Visit& visit)
{
    m_log.read(describing(visit));
}

void CallWatcher::forEachOpen(const CallLog::Visit& visit)
{
    m_log.forEachOpen(describing(visit));
}

} // namespace warpline
