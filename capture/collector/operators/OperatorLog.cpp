#include "capture/collector/operators/OperatorLog.h"

#include "capture/collector/ThisProcess.h"
#include "core/base/Error.h"
#include "core/model/Operators.h"

#include <utility>

namespace warpline {
namespace {

SignatureId signatureOfForm(JournalWriter& journal, const OperatorForm& form)
{
    if (std::exchange(form.generation, journal.generation()) == journal.generation())
        return form.id;
    std::vector<StackFrame> frames;
    frames.reserve(form.stack.size());
    for (const std::shared_ptr<const StackFrame>& frame : form.stack)
        frames.push_back(*frame);
    Signature signature = form.signature;
    (form.isSymbol ? signature.symbol : signature.name) = journal.intern(form.name);
    signature.arguments = journal.intern(form.arguments);
    signature.stack.id = journal.intern(frames);
    return form.id = journal.intern(signature);
}

Track trackOfLogged(JournalWriter& journal, const LoggedOperator& logged)
{
    switch (logged.form->signature.kind) {
    case EventKind::Operator:
        return {.kind = TrackKind::Operators, .thread = logged.thread, .name = journal.intern(operatorTrackName)};
    case EventKind::Range:
        return {.kind = TrackKind::Nvtx, .thread = logged.thread, .name = journal.intern(annotationDomain)};
    case EventKind::GraphNode: return {.kind = TrackKind::GraphNodes, .thread = logged.thread};
    default: return {.kind = TrackKind::TensorMemory, .thread = logged.thread, .device = logged.device};
    }
}

} // namespace

void OperatorLog::Lane::add(LoggedOperator logged)
{
    // Only a disk that stalls lets so many pile up.
    constexpr std::size_t mostWaiting = 1U << 21;
    const std::scoped_lock lock(m_mutex);
    if (m_ended.size() < mostWaiting)
        m_ended.push_back(std::move(logged));
    else
        ++m_dropped;
}

OperatorLog::Lane::Form OperatorLog::Lane::findForm(std::uint64_t key)
{
    auto& recent = m_recentForms.at(key % m_recentForms.size());
    if (recent.first != key || !recent.second) {
        const auto known = m_forms.find(key);
        recent = {key, known == m_forms.end() ? nullptr : known->second.get()};
    }
    return {Form(), recent.second};
}

void OperatorLog::Lane::forgetIfFull()
{
    constexpr std::size_t mostRemembered = 1U << 15;
    if (m_forms.size() < mostRemembered)
        return;
    const auto forgotten = std::make_shared<const Forms>(std::exchange(m_forms, {}));
    m_recentForms.fill({}); // An empty array to assign would be made on the program's stack.
    stacks.clear();
    frames.clear();
    for (Open& each : open) {
        if (each.call.form.use_count() == 0)
            each.call.form = Form(forgotten, each.call.form.get());
    }
    const std::scoped_lock lock(m_mutex);
    m_forgotten.push_back(forgotten);
}

OperatorLog::OperatorLog()
{
    if (::pthread_key_create(&m_key, [](void* lane) { static_cast<Lane*>(lane)->m_isTaken = false; }) != 0)
        throw Error("the process has used up its keys for threads' data");
}

OperatorLog::Lane& OperatorLog::lane()
{
    if (void* own = ::pthread_getspecific(m_key))
        return *static_cast<Lane*>(own);
    const std::scoped_lock lock(m_mutex);
    const auto spare = std::ranges::find_if(m_lanes, [](Lane& each) { return !each.m_isTaken.exchange(true); });
    Lane& own = spare == m_lanes.end() ? m_lanes.emplace_back() : *spare;
    own.thread = threadId();
    own.open.clear();
    ::pthread_setspecific(m_key, &own);
    return own;
}

void OperatorLog::writeDown(JournalWriter& journal, const RecordClock& clock)
{
    std::vector<Lane*> lanes;
    std::unique_lock listLock(m_mutex);
    for (Lane& each : m_lanes)
        lanes.push_back(&each);
    listLock.unlock();
    for (Lane* each : lanes) {
        std::unique_lock lock(each->m_mutex);
        m_writing.swap(each->m_ended);
        const auto forgotten = std::exchange(each->m_forgotten, {});
        const std::uint64_t dropped = std::exchange(each->m_dropped, 0);
        lock.unlock();
        for (const LoggedOperator& logged : m_writing)
            journal.add(Event{.start = clock.toUnix(logged.start),
                              .end = clock.toUnix(std::max(logged.start, logged.end)),
                              .track = journal.intern(trackOfLogged(journal, logged)),
                              .signature = signatureOfForm(journal, *logged.form),
                              .amount = logged.amount,
                              .detail = logged.detail});
        m_writing.clear();
        if (dropped > 0)
            journal.add(Loss{.kind = LossKind::Dropped, .count = dropped, .noticedUnixNs = unixNow()});
    }
}

} // namespace warpline
