#include "core/present/host/CallTree.h"

#include "core/base/Matching.h"
#include "core/present/Rows.h"
#include "core/present/Summary.h"
#include "core/query/HostStacks.h"

#include <fmt/format.h>

#include <map>

namespace warpline {
namespace {

std::string titleOfLoneThread(const Trace& trace, const Track& track, bool hasSeveralProcesses)
{
    const Process& process = trace.catalog().processes[track.process];
    if (process.isHostOnly && track.thread == process.pid)
        return "Process " + titleOf(process);
    return (process.isHostOnly || hasSeveralProcesses ? "Process " + titleOf(process) + ": " : "") +
           threadTitle(trace, track);
}

/// Threads that call CUDA stand by themselves. The others go by their names, so that a pool of workers is one.
std::map<TrackId, std::string> threadGroupsOf(const Trace& trace)
{
    const Catalog& catalog = trace.catalog();
    const auto callers = tracedThreadsOf(catalog);
    std::map<std::string, std::vector<TrackId>> pools;
    std::map<TrackId, std::string> groups;
    const bool hasSeveralProcesses = catalog.cudaProcessCount() > 1;
    for (TrackId id = 0; id < catalog.tracks.size(); ++id) {
        const Track& track = catalog.tracks[id];
        const Process& process = catalog.processes[track.process];
        if (track.kind != TrackKind::HostSamples)
            continue;
        groups[id] = titleOfLoneThread(trace, track, hasSeveralProcesses);
        if (!callers.contains({track.process, track.thread}))
            pools[(track.thread == process.pid ? "processes called " : "threads called ") +
                  (track.name != 0 ? trace.text(track.name) : process.name)]
                .push_back(id);
    }
    for (const auto& [name, tracks] : pools) {
        for (const TrackId id : tracks.size() > 1 ? std::span(tracks) : std::span<const TrackId>())
            groups[id] = fmt::format("{} {}", tracks.size(), name);
    }
    return groups;
}

class TreeBuilder {
public:
    TreeBuilder(const Trace& trace, const HostView& view) : m_trace(trace), m_stacks(trace), m_tree{view} {}

    void add(const HostTime& time)
    {
        std::size_t node = 0;
        count(node, time);
        for (const std::size_t label : pathOf(time.example)) {
            const auto [entry, isNew] = m_children.try_emplace({node, label}, m_tree.nodes.size());
            if (isNew) {
                m_tree.nodes[node].children.push_back(entry->second);
                CallTree::Node& added = m_tree.nodes.emplace_back(m_labels[label]);
                added.parent = node;
                added.depth = m_tree.nodes[node].depth + 1;
            }
            count(node = entry->second, time);
        }
        m_tree.nodes[node].selfTotal += time.total;
        m_tree.nodes[node].selfIdle += time.idle;
    }

    CallTree finish() &&
    {
        const auto weightOf = [&](std::size_t child) { return m_tree.weightOf(m_tree.nodes[child].time); };
        for (CallTree::Node& node : m_tree.nodes) {
            std::erase_if(node.children, [&](std::size_t child) { return weightOf(child) == 0; });
            std::ranges::stable_sort(node.children, std::greater(), weightOf);
        }
        return std::move(m_tree);
    }

private:
    void count(std::size_t node, const HostTime& time)
    {
        HostTime& sum = m_tree.nodes[node].time;
        m_heaviest.resize(m_tree.nodes.size());
        if (m_tree.weightOf(time) > m_heaviest[node])
            std::tie(m_heaviest[node], sum.example) = std::pair(m_tree.weightOf(time), time.example);
        sum.total = saturatedSum(sum.total, time.total);
        sum.idle = saturatedSum(sum.idle, time.idle);
    }

    /// The index in m_labels of what `key` stands for.
    std::size_t labelOf(auto& known, const auto& key, const auto& make)
    {
        const auto [entry, isNew] = known.try_emplace(key, m_labels.size());
        if (isNew)
            m_labels.push_back(make());
        return entry->second;
    }

    std::vector<std::size_t> pathOf(const Event& sample)
    {
        using Kind = CallTree::Kind;
        const Signature& signature = m_trace.signature(sample.signature);
        const std::string& thread = m_groups[sample.track];
        std::vector path{labelOf(m_others, thread, [&] { return CallTree::Node{Kind::Thread, thread}; })};
        for (const StackId id : m_tree.view.hasAllFrames ? m_stacks.allFrames(signature.stack.id)
                                                         : m_stacks.foldedFrames(signature.stack.id)) {
            const HostStacks::Frame& frame = m_stacks.frameOf(id);
            path.push_back(labelOf(m_functions, frame.key, [&] {
                const StackFrame whole = innermostOf(m_trace, id);
                return CallTree::Node{
                    frame.isOwn ? Kind::OwnFunction : Kind::LibraryFunction, frame.function,
                    std::string(fileNameOf(frame.isPython || !whole.file.empty() ? whole.file : whole.library))};
            }));
        }
        if (const ThreadState state = stateOf(signature); state > ThreadState::Running || !signature.stack) {
            const std::string name = fmt::format("[{}{}]", wordsOf(state).title, signature.stack ? "" : ", no stack");
            path.push_back(labelOf(m_others, name, [&] { return CallTree::Node{Kind::State, name, "", state}; }));
        }
        if (m_tree.view.isBottomUp)
            std::ranges::reverse(path);
        return path;
    }

    const Trace& m_trace;
    HostStacks m_stacks;
    CallTree m_tree;
    std::map<TrackId, std::string> m_groups = threadGroupsOf(m_trace);
    std::vector<CallTree::Node> m_labels;
    std::unordered_map<std::uint32_t, std::size_t> m_functions;
    std::map<std::string, std::size_t> m_others;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> m_children; ///< By parent and label.
    std::vector<Time> m_heaviest;                                          ///< By node: the weight of its example.
};

} // namespace

std::vector<std::size_t> CallTree::inOrder() const
{
    std::vector<std::size_t> order;
    for (std::vector<std::size_t> next(nodes[0].children.rbegin(), nodes[0].children.rend()); !next.empty();) {
        order.push_back(next.back());
        next.pop_back();
        next.insert(next.end(), nodes[order.back()].children.rbegin(), nodes[order.back()].children.rend());
    }
    return order;
}

CallTree callTreeOf(const Trace& trace, const std::vector<HostTime>& times, const HostView& view)
{
    TreeBuilder builder(trace, view);
    for (const HostTime& time : times) {
        if (time.isShownIn(view))
            builder.add(time);
    }
    return std::move(builder).finish();
}

} // namespace warpline
