#include "core/query/OperatorTracker.h"

#include "core/query/Queries.h"

namespace warpline {
namespace {

bool holdsOperators(const Trace& trace, const Track& track)
{
    return track.kind == TrackKind::Operators || (track.kind == TrackKind::Nvtx && trace.text(track.name) == xlaDomain);
}

std::vector<TrackId> tracksOfOperators(const Trace& trace)
{
    std::vector<TrackId> tracks;
    for (TrackId id = 0; const Track& track : trace.catalog().tracks) {
        if (holdsOperators(trace, track) || track.kind == TrackKind::GraphNodes ||
            (track.kind == TrackKind::Nvtx && trace.text(track.name) == annotationDomain))
            tracks.push_back(id);
        ++id;
    }
    return tracks;
}

/// Old traces have only the name to tell by.
bool isNameOfBackwardNode(std::string_view name)
{
    return beginsWithAny(name, {"autograd::engine::", "torch::autograd::"}) ||
           name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("Backward");
}

TimeRange withLead(const Trace& trace, TimeRange range, Time lead)
{
    for (const TrackId nodes : tracksOfKinds(trace, {TrackKind::GraphNodes}))
        range.start = std::min(range.start, trace.tracks()[nodes].range.start);
    return {std::max(range.start, lead - timeLimit) - lead, range.end};
}

} // namespace

bool hasOperators(const Trace& trace)
{
    return std::ranges::any_of(trace.catalog().tracks,
                               [&](const Track& track) { return holdsOperators(trace, track); });
}

OperatorTracker::OperatorTracker(const Trace& trace, TimeRange range, Visit onEnded, Time lead)
    : m_trace(trace.whole()),
      m_onEnded(std::move(onEnded)),
      m_sites(m_trace),
      m_threads(m_trace.catalog()),
      m_tracks(tracksOfOperators(m_trace)),
      m_cursor(m_trace, m_tracks, withLead(m_trace, range, lead))
{
}

void OperatorTracker::advanceTo(Time time)
{
    for (; m_next && m_next->start <= time; m_next = m_cursor.next())
        take(*m_next);
}

void OperatorTracker::finish()
{
    advanceTo(timeLimit);
    for (std::optional<Thread>& thread : m_threads.all()) {
        while (thread && !thread->open.empty())
            endInnermost(*thread);
    }
}

OperatorTracker::Role OperatorTracker::roleOf(const Event& event)
{
    if (event.signature < m_signatures.size() && m_signatures[event.signature].first != Role::Unknown)
        return m_signatures[event.signature].first;
    const Signature& signature = m_trace.signature(event.signature);
    const std::string& name = m_trace.text(signature.name);
    Role role = Role::Operator;
    // Before PyTorch 1.11, the ranges of steps, optimisers and loaders were written as operators.
    if (beginsWithAny(name, {"Optimizer.step#", "Optimizer.zero_grad#"}))
        role = Role::OptimizerRange;
    else if (signature.kind == EventKind::Range && xlaOperationOf(name))
        role = Role::Xla;
    else if (signature.kind != EventKind::Operator || beginsWithAny(name, {"ProfilerStep#", "enumerate(DataLoader)#"}))
        role = Role::Ignored;
    else if (signature.has(Flag::Backward) || isNameOfBackwardNode(name))
        role = Role::Backward;
    if (event.signature >= m_trace.signatureCount())
        throw m_trace.indexDamage("has taken the place of an operator's name");
    m_signatures.resize(std::max<std::size_t>(m_signatures.size(), event.signature + std::size_t{1}));
    m_signatures[event.signature] = {role, signature.stack.id};
    return role;
}

void OperatorTracker::take(const Event& event)
{
    const Track& track = m_trace.trackOf(event);
    if (track.kind == TrackKind::GraphNodes) {
        if (Call captured = innermostAround(event))
            m_nodes.try_emplace({track.process, event.graphNode()}, std::move(captured));
        return;
    }
    std::optional<Thread>& thread = m_threads[event.track];
    if (!thread)
        thread = Thread{RecentStates<std::shared_ptr<OperatorCall>>(m_tracks.size())};
    while (!thread->functions.empty() && !lastsThrough(thread->functions.back(), event))
        thread->functions.pop_back();
    const Role role = roleOf(event);
    if (m_trace.text(track.name) == pythonTrackName)
        thread->functions.push_back(event);
    else if (role == Role::OptimizerRange)
        thread->optimizer = event.end > thread->optimizer.end ? event : thread->optimizer;
    else if (role != Role::Ignored)
        begin(*thread, event, role);
}

void OperatorTracker::begin(Thread& thread, const Event& event, Role role)
{
    constexpr std::size_t deepest = 128;
    constexpr std::size_t mostSequences = 1U << 18;
    while (!thread.open.empty() && (!lastsThrough(thread.open.back()->event, event) || thread.open.size() == deepest))
        endInnermost(thread);
    const auto call =
        std::make_shared<OperatorCall>(OperatorCall{.event = event,
                                                    .id = m_cursor.id(),
                                                    .parent = thread.open.empty() ? nullptr : thread.open.back(),
                                                    .depth = static_cast<std::uint32_t>(thread.open.size())});
    place(thread, *call, role);
    thread.open.push_back(call);
    thread.recent.add(event.start, call);
    if (role != Role::Operator || event.autogradSequence() == 0)
        return;
    const Key key{m_trace.trackOf(event).process, event.autogradSequence()};
    if (m_forward.insert_or_assign(key, call).second)
        m_sequences.push_back(key);
    if (m_sequences.size() > mostSequences) {
        m_forward.erase(m_sequences.front());
        m_sequences.pop_front();
    }
}

/// Sets its stack and pass.
void OperatorTracker::place(Thread& thread, OperatorCall& call, Role role)
{
    const OperatorCall* parent = call.parent.get();
    call.stack = m_signatures[call.event.signature].second;
    if (call.stack == 0 && !thread.functions.empty() &&
        (!parent || thread.functions.back().start > parent->event.start))
        call.stack = m_signatures[thread.functions.back().signature].second;
    const bool isInBackward = parent && parent->pass == TrainingPass::Backward;
    // Compiled backward code and hooks run Python that does not lead to the user's line.
    if (parent && (call.stack == 0 || (isInBackward && parent->stack != 0 && m_sites.ownFrameOf(call.stack) == 0)))
        call.stack = parent->stack;

    if (role == Role::Xla)
        call.pass = xlaOperationOf(m_trace.nameOf(call.event)).value_or(XlaOperation()).pass;
    else if (role == Role::Backward || isInBackward)
        call.pass = TrainingPass::Backward;
    else if (const OperatorSites::Site site = m_sites.siteOf(call.stack);
             site.isOptimizer || (site.module == 0 && lastsThrough(thread.optimizer, call.event)))
        call.pass = TrainingPass::Optimizer;
    else if (m_trace.text(m_trace.trackOf(call.event).name) == operatorTrackName)
        call.pass = TrainingPass::Forward;
    if (role == Role::Backward)
        leadToForward(thread, call);
}

void OperatorTracker::leadToForward(Thread& thread, OperatorCall& node)
{
    const auto forward = m_forward.find({m_trace.trackOf(node.event).process, node.event.autogradSequence()});
    if (forward != m_forward.end()) {
        // Without its own links, which could otherwise chain all steps of a run.
        const OperatorCall& found = *forward->second;
        node.forward = std::make_shared<const OperatorCall>(
            OperatorCall{.event = found.event, .id = found.id, .stack = found.stack, .pass = found.pass});
        node.stack = thread.lastBackward = found.stack;
    } else if (node.event.autogradSequence() != 0) {
        node.stack = thread.lastBackward = 0;
    } else if (thread.lastBackward != 0) {
        // A gradient is added to its parameter right after the node that made it.
        node.stack = thread.lastBackward;
    }
    // The engine's call around the node sums its results.
    if (node.parent && node.parent->inChildren == 0 && roleOf(node.parent->event) == Role::Backward) {
        node.parent->stack = node.stack;
        node.parent->forward = node.forward;
    }
}

void OperatorTracker::endInnermost(Thread& thread)
{
    const OperatorCall& call = *thread.open.back();
    if (call.parent)
        call.parent->inChildren = saturatedSum(call.parent->inChildren, call.event.duration());
    if (m_onEnded)
        m_onEnded(call);
    thread.open.pop_back();
}

OperatorTracker::Call OperatorTracker::innermostAround(const Event& event)
{
    const std::optional<Thread>& thread = m_threads[event.track];
    const std::shared_ptr<OperatorCall>* call = thread ? thread->recent.at(event.start) : nullptr;
    while (call && *call && !lastsThrough((*call)->event, event))
        call = &(*call)->parent;
    return call ? *call : nullptr;
}

OperatorTracker::Call OperatorTracker::around(const Event& event)
{
    advanceTo(event.start);
    return innermostAround(event);
}

OperatorTracker::Call OperatorTracker::launcherOf(const Event& work, const Event* call)
{
    advanceTo(call ? call->start : work.start);
    if (!m_nodes.empty() && m_trace.signature(work.signature).graph != 0) {
        if (const auto node = m_nodes.find({m_trace.trackOf(work).process, work.graphNode()}); node != m_nodes.end())
            return node->second;
    }
    return call ? innermostAround(*call) : nullptr;
}

OperatorCall OperatorTracker::placeOfBareCall(const Event& call)
{
    OperatorCall bare{.event = call};
    const std::optional<Thread>& thread = m_threads[call.track];
    if (!thread)
        return bare;
    const auto isAround = [&](const Event& outer) { return outer.start <= call.start && lastsThrough(outer, call); };
    for (const Event& function : thread->functions)
        bare.stack = isAround(function) ? m_signatures[function.signature].second : bare.stack;
    if (const OperatorSites::Site site = m_sites.siteOf(bare.stack);
        site.isOptimizer || (site.module == 0 && isAround(thread->optimizer)))
        bare.pass = TrainingPass::Optimizer;
    return bare;
}

OperatorTracker::Call operatorOf(const Trace& trace, const Event& event)
{
    if (!hasOperators(trace))
        return nullptr;
    const bool isOnGpu = isWork(trace.signature(event.signature).kind);
    const std::optional<Event> call = isOnGpu ? launchOf(trace, event).call : event;
    const auto find = [&](Time lead) {
        OperatorTracker tracker(trace, call.value_or(event).range(), {}, lead);
        OperatorTracker::Call found =
            isOnGpu ? tracker.launcherOf(event, call ? &*call : nullptr) : tracker.around(event);
        tracker.finish();
        // One within it may begin at the same moment.
        for (auto outer = found; outer; outer = outer->parent)
            found = outer->event == event ? outer : found;
        return found;
    };
    const OperatorTracker::Call found = find(0);
    return found && found->pass == TrainingPass::Backward ? find(OperatorTracker::usualLead) : found;
}

} // namespace warpline
