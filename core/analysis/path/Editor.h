#pragma once

// The means by which a change edits the times of a replay.

#include "core/analysis/path/Changes.h"
#include "core/query/HostStacks.h"
#include "core/query/Signatures.h"

#include <ranges>

namespace warpline::editing {

inline Time scaled(Time time, double share)
{
    return static_cast<Time>(std::min(static_cast<double>(time) * share, static_cast<double>(timeLimit)));
}

/// A test that is made once for each key.
class Remembered {
public:
    explicit Remembered(std::function<bool(std::uint32_t)> test) : m_test(std::move(test)) {}

    bool operator()(std::uint32_t key)
    {
        if (key < m_answers.size() && m_answers[key])
            return m_answers[key] == true;
        const bool answer = m_test(key); // It throws for a key that the trace lacks.
        m_answers.resize(std::max(m_answers.size(), key + std::size_t{1}));
        m_answers[key] = answer;
        return answer;
    }

private:
    std::function<bool(std::uint32_t)> m_test;
    std::vector<std::optional<bool>> m_answers;
};

/// One change at work.
class Editor {
public:
    Editor(const Trace& changed, const TaskGraph& tasks, Timings& timings)
        : trace(changed), graph(tasks), signatures(changed), m_timings(timings)
    {
    }

    auto work() const { return std::views::iota(TaskId{0}, graph.workCount); }
    auto host() const { return std::views::iota(graph.workCount, static_cast<TaskId>(graph.tasks.size())); }
    const Signature& signatureOf(TaskId task) { return signatures.of(graph.eventOf(task)); }
    bool isCall(TaskId task) const { return task >= graph.workCount && graph.tasks[task].kind != TaskKind::HostCode; }
    Remembered remembering(const SignatureTest& test) const
    {
        return Remembered([this, test](SignatureId id) { return test(trace, trace.signature(id)); });
    }

    Time duration(TaskId task) const { return m_timings.durations[task]; }
    void set(TaskId task, Time duration)
    {
        m_timings.durations[task] = std::max(duration, Time{0});
        ++count;
    }
    void limit(TaskId task, Time longest) { set(task, std::min(duration(task), longest)); }
    void editEdges(TaskId task, auto latencyOf)
    {
        for (std::uint32_t edge = graph.firstEdges[task]; edge < graph.firstEdges[task + 1]; ++edge) {
            if (Time& latency = m_timings.latencies[edge]; latency != Timings::removed)
                latency = latencyOf(graph.edges[edge].kind, latency);
        }
    }
    void removeEdges(TaskId task, Dependency unwanted)
    {
        editEdges(task, [&](Dependency kind, Time latency) { return kind == unwanted ? Timings::removed : latency; });
    }
    /// To `longest`, or else to the usual one of each kind.
    void limitLatencies(TaskId task, std::optional<Time> longest = {})
    {
        editEdges(task, [&](Dependency kind, Time latency) {
            const bool isOthersTime = kind == Dependency::Callback || kind == Dependency::UntimedNode;
            return isOthersTime ? latency : std::min(latency, longest.value_or(graph.usualLatency(kind)));
        });
    }
    bool has(TaskId task, Dependency kind) const
    {
        return std::ranges::count(graph.edgesOf(task), kind, &TaskEdge::kind) > 0;
    }
    /// The task that queued some work.
    std::optional<TaskId> launchOf(TaskId task) const
    {
        const std::span<const TaskEdge> edges = graph.edgesOf(task);
        const auto edge = std::ranges::find(edges, Dependency::Launch, &TaskEdge::kind);
        return edge == edges.end() ? std::nullopt : std::optional(edge->from);
    }
    /// The rest of a call, if it has one.
    std::optional<TaskId> returnOf(TaskId call) const
    {
        return call + 1 < graph.tasks.size() && graph.tasks[call + 1].kind == TaskKind::Return ? std::optional(call + 1)
                                                                                               : std::nullopt;
    }

    /// The part of some host code whose samples pass. Samples without a stack are shared like the rest.
    double shareOf(TaskId task, Remembered& passes)
    {
        Time sampled = 0;
        Time passed = 0;
        Time covered = 0;
        for (const HostShare& share : graph.sharesOf(task)) {
            covered += share.range.duration();
            if (signatures.of({.signature = share.sample}).stack.id == 0)
                continue;
            sampled += share.range.duration();
            passed += passes(share.sample) ? share.range.duration() : 0;
        }
        return passed == 0 ? 0
                           : static_cast<double>(passed) / static_cast<double>(sampled) * static_cast<double>(covered) /
                                 static_cast<double>(graph.tasks[task].range.duration());
    }

    /// The time within functions of those names, in one state or in any. `framesOf` gives those that count.
    void shortenFunctions(const NameTest& names, std::optional<ThreadState> state, double remains,
                          std::vector<StackId> (HostStacks::*framesOf)(StackId) = &HostStacks::ownFrames)
    {
        HostStacks stacks(trace);
        Remembered isWithin = remembering([&](const Trace& /*trace*/, const Signature& sample) {
            return (!state || stateOf(sample) == state) &&
                   std::ranges::any_of((stacks.*framesOf)(sample.stack.id),
                                       [&](StackId frame) { return names(stacks.frameOf(frame).function); });
        });
        for (const TaskId task : host()) {
            if (const double share = isCall(task) ? 0 : shareOf(task, isWithin); share > 0)
                set(task, scaled(duration(task), 1 - (share * (1 - remains))));
        }
    }

    const Trace& trace;
    const TaskGraph& graph;
    Signatures signatures;
    std::uint64_t count = 0;

private:
    Timings& m_timings;
};

} // namespace warpline::editing
