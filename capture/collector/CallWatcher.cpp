#include "capture/collector/CallWatcher.h"

#include "capture/collector/NativeStack.h"
#include "core/model/CallRole.h"
#include "core/model/Names.h"

#include <chrono>

namespace warpline {
namespace {

/// An asynchronous copy that takes longer has waited for something. The others are too frequent for a stack each.
constexpr std::chrono::microseconds slowCopy(25);
/// Notes outlive their use only if CUPTI drops records.
constexpr std::size_t mostNotes = 1U << 17;
constexpr std::size_t mostDescribed = 4096;

/// The runtime call that this thread is in. The driver calls that it makes share its correlation, and need no notes.
thread_local std::uint32_t enclosingCall = 0;

std::uint64_t noteKey(bool isRuntime, std::uint32_t correlation)
{
    return (std::uint64_t{correlation} * 2) + (isRuntime ? 1 : 0);
}

} // namespace

CallWatcher::CallWatcher(const Cupti& cupti, CUpti_SubscriberHandle subscriber, const CaptureSwitches& switches)
    : m_cupti(cupti), m_takesStacks(switches.callSites)
{
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
        auto& interests = m_interests.at(domain == CUPTI_CB_DOMAIN_RUNTIME_API ? 1 : 0);
        for (std::uint32_t id = 1; id < mostCallbackIds; ++id) {
            const char* name = nullptr;
            if (cupti.getCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name)
                continue;
            interests.at(id) = interestIn(name, switches);
            if (interests.at(id) != Interest::None)
                cupti.enableCallback(1, subscriber, domain, id);
        }
    }
}

CallWatcher::Interest CallWatcher::interestIn(std::string_view callbackName, const CaptureSwitches& switches)
{
    const CallName call = parseCallName(callbackName);
    const CallRole role = roleOfCall(call.name);
    if (role == CallRole::HostFunction)
        return call.perThreadStream ? Interest::PerThreadStream : Interest::Stream;
    if (switches.launchSites &&
        (role == CallRole::Launch || role == CallRole::GraphLaunch || role == CallRole::AsyncCopy))
        return Interest::Stack;
    const bool mayBlock = isCopy(role) || isSynchronize(role) || role == CallRole::Allocate || role == CallRole::Free;
    if (!switches.callSites || !mayBlock)
        return Interest::None;
    return call.name.ends_with("Async") ? Interest::StackIfSlow : Interest::Stack;
}

void CallWatcher::onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call)
{
    const bool isRuntime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    const Interest interest = id < mostCallbackIds ? m_interests.at(isRuntime ? 1 : 0).at(id) : Interest::None;
    const bool isEntering = call.callbackSite == CUPTI_API_ENTER;
    if (interest == Interest::None || (!isRuntime && call.correlationId == enclosingCall))
        return;
    if (isRuntime)
        enclosingCall = isEntering ? call.correlationId : 0;

    if (interest == Interest::Stack) {
        // Before the call, the time that this takes is mostly hidden by the wait.
        if (isEntering)
            note(isRuntime, call.correlationId, 0, true);
    } else if (interest == Interest::StackIfSlow) {
        const auto now = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                                    std::chrono::microseconds(1));
        if (isEntering)
            *call.correlationData = now;
        else if (std::cmp_greater_equal(now - *call.correlationData, slowCopy.count()))
            note(isRuntime, call.correlationId, 0, true);
    } else if (!isEntering && *static_cast<const int*>(call.functionReturnValue) == 0) {
        // The stream is the first parameter of all four functions. A call that succeeded had a valid one.
        std::uint32_t stream = 0;
        m_cupti.getStreamId(call.context, *static_cast<const CUstream*>(call.functionParams),
                            interest == Interest::PerThreadStream ? 1 : 0, &stream);
        note(isRuntime, call.correlationId, stream, m_takesStacks);
    }
}

void CallWatcher::note(bool isRuntime, std::uint32_t correlation, std::uint32_t stream, bool takesStack)
{
    RawNote raw{.pythonStack = takesStack ? m_python.take() : "", .stream = stream};
    if (takesStack && raw.pythonStack.empty())
        raw.nativeStack = takeNativeStack();
    const std::scoped_lock lock(m_mutex);
    if (m_notes.size() == mostNotes)
        m_notes.clear();
    m_notes.insert_or_assign(noteKey(isRuntime, correlation), std::move(raw));
}

CallNote CallWatcher::takeNote(const CUpti_ActivityAPI& call)
{
    const bool isRuntime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    if (call.cbid >= mostCallbackIds || m_interests.at(isRuntime ? 1 : 0).at(call.cbid) == Interest::None)
        return {};
    std::unique_lock lock(m_mutex);
    auto node = m_notes.extract(noteKey(isRuntime, call.correlationId));
    lock.unlock();
    if (!node)
        return {};
    RawNote& raw = node.mapped();
    if (raw.nativeStack.empty())
        return {std::move(raw.pythonStack), raw.stream};
    if (m_described.size() == mostDescribed)
        m_described.clear();
    const auto [described, isNew] = m_described.try_emplace(raw.nativeStack);
    if (isNew)
        described->second = describeNativeStack(raw.nativeStack);
    return {described->second, raw.stream};
}

} // namespace warpline
