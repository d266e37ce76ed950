#pragma once

#include "core/analysis/path/TaskGraph.h"

#include <map>
#include <unordered_map>

namespace warpline {

/// CUDA's rules for what comes after what in streams. Tell it of calls in their order.
class StreamQueues {
public:
    using Awaited = std::vector<std::pair<TaskId, Dependency>>;

    struct Queue {
        StreamKind kind = StreamKind::Unknown;
        std::uint32_t context = 0;
        std::vector<TaskId> last; ///< What was launched last: one piece, or the ends of a graph.
        Awaited awaited;          ///< The work of other streams that its next work comes after.
        bool hasCallback = false; ///< Since its last launch.
    };

    explicit StreamQueues(const Catalog& catalog) : m_catalog(catalog) {}

    /// `track` is of work or of waits. Queues stay where they are.
    Queue& of(const Track& track);

    /// Returns the work of other streams that this launch comes after.
    Awaited beginLaunch(Queue& queue);
    void endLaunch(Queue& queue, std::vector<TaskId> ends);
    void record(Queue& queue, std::uint64_t event);
    /// False if that event has not been recorded.
    bool makeWait(Queue& queue, std::uint64_t event) const;

    // What a wait is for.
    std::vector<TaskId> workOf(Queue& queue);
    /// Null if it has not been recorded.
    const std::vector<TaskId>* workBefore(std::uint64_t event) const;
    /// Without what that thread has waited for in this way before.
    std::vector<TaskId> workOfContext(std::uint32_t context, std::uint32_t thread);

private:
    struct Context {
        Queue* legacy = nullptr;
        std::vector<Queue*> blocking; ///< Those with launches since the legacy stream was last used.
        std::vector<Queue*> launches;
        std::map<std::uint32_t, std::size_t> awaited; ///< By thread: how many of those.
    };

    void followDefaultStream(Queue& queue);

    const Catalog& m_catalog;
    std::map<std::uint32_t, Queue> m_queues; ///< By the id of the stream.
    std::map<std::uint32_t, Context> m_contexts;
    std::unordered_map<std::uint64_t, std::vector<TaskId>> m_events;
};

} // namespace warpline
