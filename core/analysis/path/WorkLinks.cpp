#include "core/analysis/path/Linking.h"
#include "core/base/Matching.h"
#include "core/model/Names.h"

#include <numeric>

namespace warpline {
namespace {

/// The clocks of the CPU and the GPU differ by about so much.
constexpr Time clockError = 20 * microsecond;
/// Work that could start is seldom kept for longer, unless something is in its way.
constexpr Time longestLatency = 20 * microsecond;

} // namespace

std::vector<TaskId> WorkLinks::Queue::all() const
{
    std::vector<TaskId> both = last;
    both.insert(both.end(), awaited.begin(), awaited.end());
    return both;
}

WorkLinks::WorkLinks(const Trace& trace, const ProcessActivity& activity, std::vector<PlainEdge>& edges)
    : m_trace(trace),
      m_activity(activity),
      m_edges(edges),
      m_signatures(trace),
      m_launchedIn(activity.samples.size()),
      m_hasBlindWait(activity.samples.size()),
      m_byEnd(m_work.size()),
      m_isLaunched(m_work.size()),
      m_followsCallback(m_work.size()),
      m_followsBlindWait(m_work.size())
{
    std::iota(m_byEnd.begin(), m_byEnd.end(), TaskId{0});
    std::ranges::stable_sort(m_byEnd, {}, [&](TaskId work) { return m_work[work].end; });
    for (TaskId work = 0; work < m_work.size(); ++work) {
        m_isLaunched[work] = activity.callOf[work] == ProcessActivity::none;
        m_launched += m_isLaunched[work] ? 1 : 0;
    }
}

WorkLinks::Queue& WorkLinks::queueOf(TaskId work)
{
    const Track& track = m_trace.trackOf(m_work[work]);
    Queue& queue = m_queues[track.stream];
    if (queue.last.empty()) {
        const Stream* stream = m_trace.catalog().findStream(track);
        queue.kind = stream ? stream->kind : StreamKind::Unknown;
        queue.context = track.context;
    }
    return queue;
}

std::optional<TaskId> WorkLinks::lastEndedIn(TimeRange range) const
{
    const auto after = std::ranges::upper_bound(m_byEnd, range.end, {}, [&](TaskId work) { return m_work[work].end; });
    if (after == m_byEnd.begin() || m_work[after[-1]].end < range.start || !m_isLaunched[after[-1]])
        return std::nullopt;
    return after[-1];
}

std::int64_t WorkLinks::pendingAt(Time time) const
{
    return m_launched - (std::ranges::upper_bound(m_byEnd, time, {}, [&](TaskId work) { return m_work[work].end; }) -
                         m_byEnd.begin());
}

std::vector<TaskId> WorkLinks::awaitedBy(const ProcessActivity::Call& call)
{
    const bool frees = call.role == CallRole::Free && !containsAny(m_trace.nameOf(call.event), {"Async"});
    if (!isSynchronize(call.role) && !frees && call.role != CallRole::BlockingCopy)
        return {};
    const Event* record = call.record == ProcessActivity::none ? nullptr : &m_activity.records[call.record];
    const auto kind = static_cast<SyncKind>(record ? m_signatures.of(*record).subtype : 0);
    const std::uint32_t stream = record ? m_trace.trackOf(*record).stream : 0;
    std::vector<TaskId> awaited;
    if (call.role == CallRole::BlockingCopy) {
        awaited = call.firstWork == ProcessActivity::none ? awaited : queueOf(call.firstWork).all();
    } else if (kind == SyncKind::Event && m_cudaEvents.contains(record->cudaEventId())) {
        awaited = m_cudaEvents[record->cudaEventId()];
    } else {
        const bool isOfDevice = frees || containsAny(m_trace.nameOf(call.event), {"Device", "Ctx", "Thread"});
        const bool isOfStream = kind == SyncKind::Stream && stream != 0;
        const bool isOfLegacy = isOfStream && m_queues[stream].kind == StreamKind::LegacyDefault;
        for (const auto& [id, queue] : m_queues) {
            // Where the trace does not tell which, it is the thread's own stream, and those that ended meanwhile.
            const auto isAwaited = [&, &each = queue, isNamed = id == stream](TaskId work) {
                if (isOfStream)
                    return isNamed || (isOfLegacy && each.kind == StreamKind::Blocking);
                return isOfDevice || m_work[work].end > call.event.start ||
                       (call.role == CallRole::StreamSynchronize && &each == m_launchedIn[call.thread]);
            };
            std::ranges::copy_if(queue.all(), std::back_inserter(awaited), isAwaited);
        }
        // An event that the trace does not name may lie in the middle of a stream.
        if (const std::optional<TaskId> last =
                isOfDevice || isOfStream ? std::nullopt : lastEndedIn(call.event.range()))
            awaited.push_back(*last);
    }
    std::erase_if(awaited, [&](TaskId work) { return m_work[work].end > call.event.end + clockError; });
    return awaited;
}

void WorkLinks::add(const ProcessActivity::Call& call, TaskId queued)
{
    if (call.firstWork != ProcessActivity::none) {
        addLaunch(call, queued);
    } else if (call.role == CallRole::HostFunction) {
        const auto stream = static_cast<std::uint32_t>(call.event.streamOfCallback());
        if (Queue* queue = stream != 0 ? &m_queues[stream] : m_launchedIn[call.thread])
            queue->hasCallback = true;
    } else if (call.role == CallRole::Other) {
        addRecord(call);
    }
}

void WorkLinks::addRecord(const ProcessActivity::Call& call)
{
    constexpr std::size_t mostAwaited = 64;
    if (call.record != ProcessActivity::none) {
        const Event& record = m_activity.records[call.record];
        Queue& queue = m_queues[m_trace.trackOf(record).stream];
        if (m_signatures.of(record).kind == EventKind::EventRecord) {
            if (record.cudaEventId() != 0)
                m_cudaEvents[record.cudaEventId()] = queue.all();
            return;
        }
        if (const auto recorded = m_cudaEvents.find(record.cudaEventId()); recorded != m_cudaEvents.end()) {
            std::ranges::copy(recorded->second, std::back_inserter(queue.awaited));
            // Streams that only wait for each other would pile them up.
            std::ranges::sort(queue.awaited, std::greater());
            queue.awaited.erase(std::unique(queue.awaited.begin(), queue.awaited.end()), queue.awaited.end());
            queue.awaited.resize(std::min(queue.awaited.size(), mostAwaited));
            return;
        }
    }
    if (m_trace.nameOf(call.event).ends_with("StreamWaitEvent"))
        m_hasBlindWait[call.thread] = true;
}

void WorkLinks::linkIfEarlier(TaskId from, TaskId to, Dependency kind)
{
    // The next kernel may be let in while the last blocks of one still run.
    if (from < to && m_work[from].end <= m_work[to].start + clockError)
        m_edges.push_back({from, to, kind});
}

void WorkLinks::addLaunch(const ProcessActivity::Call& call, TaskId queued)
{
    const TaskId first = call.firstWork;
    Queue& queue = queueOf(first);
    m_followsCallback[first] = std::exchange(queue.hasCallback, false);
    m_followsBlindWait[first] = m_hasBlindWait[call.thread];
    // That wait may have been for any stream, so it holds until the thread turns to another.
    if (std::exchange(m_launchedIn[call.thread], &queue) != &queue)
        m_hasBlindWait[call.thread] = false;
    for (const TaskId work : std::exchange(queue.awaited, {}))
        linkIfEarlier(work, first, Dependency::Event);
    for (const TaskId work : queue.last.size() > 1 ? std::span(queue.last) : std::span<TaskId>())
        linkIfEarlier(work, first, Dependency::Stream);
    const bool isLegacy = queue.kind == StreamKind::LegacyDefault;
    if (isLegacy || queue.kind == StreamKind::Blocking || queue.kind == StreamKind::PerThreadDefault) {
        for (const auto& [id, other] : m_queues) {
            const bool blocks = other.kind == StreamKind::Blocking || other.kind == StreamKind::PerThreadDefault;
            // An earlier piece of this stream has waited for it already.
            if ((isLegacy ? blocks : other.kind == StreamKind::LegacyDefault) && other.context == queue.context &&
                !other.last.empty() && (queue.last.empty() || other.last.back() > queue.last.back()))
                linkIfEarlier(other.last.back(), first, Dependency::DefaultStream);
        }
    }
    queue.last = addNodes(first, queued);
}

/// Returns those that no other follows. A graph's edges are not recorded, so a node is taken to follow the one that
/// ended last before it, and those that have ended with nothing after them.
std::vector<TaskId> WorkLinks::addNodes(TaskId first, TaskId queued)
{
    constexpr std::size_t mostBranches = 256;
    std::vector<TaskId> ends;
    std::optional<TaskId> lastFork;
    for (TaskId node = first; node != ProcessActivity::none; node = m_activity.nextWork[node]) {
        m_isLaunched[node] = true;
        ++m_launched;
        const auto hasEnded = [&](TaskId earlier) {
            return m_work[earlier].end <= m_work[node].start + (m_work[earlier].duration() / 8) ||
                   ends.size() > mostBranches;
        };
        const auto ended = std::ranges::stable_partition(ends, std::not_fn(hasEnded));
        if (!ended.empty())
            lastFork = std::ranges::max(ended, {}, [&](TaskId each) { return m_work[each].end; });
        for (const TaskId earlier : ended)
            m_edges.push_back({earlier, node, Dependency::GraphEdge});
        if (ended.empty())
            m_edges.push_back({lastFork.value_or(queued), node, lastFork ? Dependency::GraphEdge : Dependency::Launch});
        for (const TaskId work : !lastFork && node != first ? std::span(queueOf(first).last) : std::span<TaskId>())
            linkIfEarlier(work, node, Dependency::Stream);
        ends.erase(ended.begin(), ended.end());
        ends.push_back(node);
    }
    return ends;
}

/// The work of another stream on its GPU that ended just as it started.
std::optional<TaskId> WorkLinks::heldUpBy(TaskId work, Time ready) const
{
    constexpr std::ptrdiff_t nearby = 4;
    const Event& own = m_work[work];
    const auto near = std::ranges::upper_bound(m_byEnd, own.start, {}, [&](TaskId each) { return m_work[each].end; });
    std::optional<TaskId> best;
    for (const TaskId other :
         std::span(near - std::min(near - m_byEnd.begin(), nearby), near + std::min(m_byEnd.end() - near, nearby))) {
        const Event& each = m_work[other];
        const Time after = own.start - each.end;
        const bool fits = other < work && each.track != own.track && each.end > ready && after <= longestLatency &&
                          -after <= each.duration() / 8;
        if (fits && (!best || std::abs(after) < std::abs(own.start - m_work[*best].end)))
            best = other;
    }
    return best;
}

Dependency WorkLinks::reasonFor(TaskId work, TaskId holder)
{
    const Signature& own = m_signatures.of(m_work[work]);
    const Signature& other = m_signatures.of(m_work[holder]);
    const Gpu* gpu = m_trace.gpuOf(m_work[work].track);
    if (m_followsBlindWait[work] || !gpu || gpu != m_trace.gpuOf(m_work[holder].track))
        return Dependency::Event;
    if (own.kind == EventKind::Copy && other.kind == EventKind::Copy && own.subtype == other.subtype)
        return Dependency::CopyEngine;
    const bool isFull = other.launch.grid.volume() >= std::max(gpu->device.limits.multiprocessors, 1U);
    if (own.kind != EventKind::Copy && isFull)
        return Dependency::NoRoom;
    constexpr std::size_t usualQueues = 8;
    // NCCL orders its kernels in ways that leave no record.
    return gpu->streams.size() > usualQueues && !communicates(m_trace.text(own.name)) ? Dependency::HardwareQueue
                                                                                      : Dependency::Unknown;
}

void WorkLinks::finish(const std::vector<Task>& tasks)
{
    std::vector<TaskId> lastOfTrack(m_trace.catalog().tracks.size(), ProcessActivity::none);
    std::vector<bool> isLaterNode(m_work.size());
    for (TaskId work = 0; work < m_work.size(); ++work) {
        if (const TaskId next = m_activity.nextWork[work]; next != ProcessActivity::none)
            isLaterNode[next] = true;
        const TaskId previous = std::exchange(lastOfTrack[m_work[work].track], work);
        if (previous != ProcessActivity::none && !isLaterNode[work])
            m_edges.push_back({previous, work, m_followsCallback[work] ? Dependency::Callback : Dependency::Stream});
    }
    std::vector<Time> ready(m_work.size(), -timeLimit);
    for (const PlainEdge& edge : m_edges) {
        if (edge.to < m_work.size())
            ready[edge.to] = std::max(ready[edge.to], tasks[edge.from].range.end);
    }
    for (TaskId work = 0; work < m_work.size(); ++work) {
        const bool isLate = ready[work] < m_work[work].start - longestLatency && !m_followsCallback[work];
        if (const std::optional<TaskId> holder = isLate ? heldUpBy(work, ready[work]) : std::nullopt)
            m_edges.push_back({*holder, work, isLaterNode[work] ? Dependency::GraphEdge : reasonFor(work, *holder)});
    }
}

} // namespace warpline
