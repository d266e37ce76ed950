#include "core/analysis/path/StreamQueues.h"

#include <utility>

namespace warpline {
namespace {

bool takesTurnsWithLegacy(StreamKind kind)
{
    return kind == StreamKind::Blocking || kind == StreamKind::PerThreadDefault;
}

void addAwaited(StreamQueues::Queue& queue, std::span<const TaskId> work, Dependency kind)
{
    constexpr std::size_t mostAwaited = 256;
    for (const TaskId each : work)
        queue.awaited.emplace_back(each, kind);
    // Streams that only wait for each other would pile them up.
    std::ranges::sort(queue.awaited, std::greater());
    const auto repeats = std::ranges::unique(queue.awaited, {}, &StreamQueues::Awaited::value_type::first);
    queue.awaited.resize(std::min(queue.awaited.size() - repeats.size(), mostAwaited));
}

} // namespace

StreamQueues::Queue& StreamQueues::of(const Track& track)
{
    Queue& queue = m_queues[track.stream];
    if (queue.kind == StreamKind::Unknown && queue.last.empty()) {
        const Stream* stream = m_catalog.findStream(track);
        queue.kind = stream ? stream->kind : StreamKind::Unknown;
        queue.context = track.context;
    }
    return queue;
}

void StreamQueues::followDefaultStream(Queue& queue)
{
    Context& context = m_contexts[queue.context];
    if (queue.kind == StreamKind::LegacyDefault) {
        for (const Queue* other : std::exchange(context.blocking, {}))
            addAwaited(queue, other->last, Dependency::DefaultStream);
    } else if (takesTurnsWithLegacy(queue.kind) && context.legacy &&
               (queue.last.empty() || context.legacy->last.back() > queue.last.back())) {
        addAwaited(queue, context.legacy->last, Dependency::DefaultStream);
    }
}

StreamQueues::Awaited StreamQueues::beginLaunch(Queue& queue)
{
    followDefaultStream(queue);
    return std::exchange(queue.awaited, {});
}

void StreamQueues::endLaunch(Queue& queue, std::vector<TaskId> ends)
{
    Context& context = m_contexts[queue.context];
    queue.last = std::move(ends);
    context.launches.push_back(&queue);
    if (queue.kind == StreamKind::LegacyDefault)
        context.legacy = &queue;
    else if (takesTurnsWithLegacy(queue.kind) && (context.blocking.empty() || context.blocking.back() != &queue))
        context.blocking.push_back(&queue);
}

void StreamQueues::record(Queue& queue, std::uint64_t event)
{
    followDefaultStream(queue);
    if (event != 0)
        m_events[event] = workOf(queue);
}

bool StreamQueues::makeWait(Queue& queue, std::uint64_t event) const
{
    const std::vector<TaskId>* work = workBefore(event);
    if (work)
        addAwaited(queue, *work, Dependency::Event);
    return work != nullptr;
}

std::vector<TaskId> StreamQueues::workOf(Queue& queue)
{
    if (queue.kind == StreamKind::LegacyDefault)
        followDefaultStream(queue);
    std::vector<TaskId> all = queue.last;
    for (const auto& [work, kind] : queue.awaited)
        all.push_back(work);
    return all;
}

const std::vector<TaskId>* StreamQueues::workBefore(std::uint64_t event) const
{
    const auto recorded = m_events.find(event);
    return recorded == m_events.end() ? nullptr : &recorded->second;
}

std::vector<TaskId> StreamQueues::workOfContext(std::uint32_t context, std::uint32_t thread)
{
    Context& own = m_contexts[context];
    const std::span fresh = std::span(own.launches).subspan(std::exchange(own.awaited[thread], own.launches.size()));
    std::vector<Queue*> queues(fresh.begin(), fresh.end());
    std::ranges::sort(queues, {}, [](const Queue* queue) { return queue->last.back(); });
    queues.erase(std::unique(queues.begin(), queues.end()), queues.end());
    std::vector<TaskId> all;
    for (const Queue* queue : queues)
        all.insert(all.end(), queue->last.begin(), queue->last.end());
    return all;
}

} // namespace warpline
