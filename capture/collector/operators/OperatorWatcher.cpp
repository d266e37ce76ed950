#include "capture/collector/operators/OperatorWatcher.h"

#include "capture/collector/ThisProcess.h"
#include "capture/collector/operators/HookLoader.h"
#include "core/model/Operators.h"

#include <utility>

namespace warpline {
namespace {

OperatorWatcher* operatorWatcher = nullptr; // The hooks' calls carry no context.

static_assert(static_cast<TensorAction>(hooks::Memory::Allocate) == TensorAction::Allocate &&
              static_cast<TensorAction>(hooks::Memory::OutOfMemory) == TensorAction::OutOfMemory);

std::string_view viewOf(hooks::Text text)
{
    return {text.first, text.size};
}

/// A child that was forked may have inherited a lock. Without memory, a record is missing.
void unlessHarmful(const auto& record) noexcept
try {
    if (!isForkedChild())
        record();
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
}

} // namespace

OperatorWatcher::OperatorWatcher(const Cupti& cupti, const Gatekeeper& gate, const CaptureSettings& settings)
    : m_cupti(cupti),
      m_gate(gate),
      m_isTimed(settings.opensAt != 0 || settings.closesAt != timeLimit),
      m_nodeForm(std::make_shared<const OperatorForm>(OperatorForm{{.kind = EventKind::GraphNode}, "Graph node"}))
{
    operatorWatcher = this;
    for (std::uint32_t action = 0; action < m_memoryForms.size(); ++action)
        m_memoryForms.at(action) =
            std::make_shared<const OperatorForm>(OperatorForm{{.kind = EventKind::TensorMemory, .subtype = action},
                                                              std::string(nameOf(static_cast<TensorAction>(action)))});
}

const hooks::Listener& OperatorWatcher::listener()
{
    static constexpr hooks::Listener all{
        .isListening =
            [] { return !operatorWatcher->m_isOver && operatorWatcher->m_gate.isOpen() && !isForkedChild(); },
        .needsValues = [](const char* name) { return needsValues(name); },
        .enter =
            [](const hooks::Operator* call) {
                bool isDone = true;
                unlessHarmful([&] { isDone = operatorWatcher->enter(*call, false); });
                return isDone;
            },
        .leave = [](const void* identity) { unlessHarmful([&] { operatorWatcher->leave(identity); }); },
        .beginRange =
            [](const char* name) {
                void* range = nullptr;
                unlessHarmful([&] {
                    range = new LoggedOperator{
                        .form = std::make_shared<const OperatorForm>(OperatorForm{{.kind = EventKind::Range}, name}),
                        .start = operatorWatcher->now(),
                        .thread = operatorWatcher->m_log.lane().thread};
                });
                return range;
            },
        .endRange =
            [](void* own) {
                if (const std::unique_ptr<LoggedOperator> range{static_cast<LoggedOperator*>(own)};
                    range && !operatorWatcher->m_isOver) {
                    unlessHarmful([&] {
                        range->end = operatorWatcher->now();
                        operatorWatcher->m_log.lane().add(*range);
                    });
                }
            },
        .memory = [](auto... facts) { unlessHarmful([&] { operatorWatcher->addMemory(facts...); }); },
        .warn =
            [](const char* sentence) {
                unlessHarmful([&] {
                    const std::scoped_lock lock(operatorWatcher->m_mutex);
                    operatorWatcher->m_warnings.emplace_back(sentence);
                });
            }};
    return all;
}

void OperatorWatcher::lookForPyTorch()
{
    // One thread looks at a time.
    if (Time due = m_nextLook; unixNow() >= due && m_nextLook.compare_exchange_strong(due, timeLimit)) {
        const Time began = unixNow();
        m_hasPyTorch = startPyTorchHooks(listener());
        if (const Time taken = unixNow() - began; m_isTimed && taken > second)
            listener().warn(("Compiling the recorder of operators held the program up for " +
                             std::to_string(taken / second) +
                             " s, which count towards --delay and --duration. The next run will not need that.")
                                .c_str());
        m_nextLook = m_hasPyTorch ? timeLimit : unixNow() + second;
    }
}

std::uint64_t OperatorWatcher::now() const
{
    std::uint64_t time = 0;
    m_cupti.getTimestamp(&time);
    return time;
}

std::shared_ptr<const OperatorForm> OperatorWatcher::formOf(OperatorLog::Lane& lane, const hooks::Operator& call,
                                                            bool hasStack, bool isLaunch)
{
    const std::uint64_t stack = hasStack ? m_stacks.hash() : 0;
    std::uint64_t key = hooks::mixedHash(hooks::mixedHash(stack, call.inputs), static_cast<std::uint64_t>(call.scope));
    for (const std::string_view text : {std::string_view(call.name), viewOf(call.values)})
        key = hooks::mixedHash(key, text.empty() ? 0 : std::hash<std::string_view>()(text));
    if (OperatorLog::Lane::Form known = lane.findForm(key); known || !call.isDescribed)
        return known;
    lane.forgetIfFull();
    OperatorForm form{.signature = {.kind = EventKind::Operator}, .name = call.name, .isSymbol = isLaunch};
    form.signature.set(Flag::Backward, call.scope == hooks::Scope::BackwardNode);
    for (const auto& [name, text] :
         {std::pair("shapes", call.shapes), {"dtypes", call.types}, {"values", call.values}}) {
        if (text.size > 0)
            form.arguments.push_back({name, NestedList{std::string(viewOf(text))}});
    }
    // A library may hold a lock of its own around a launch, so the GIL is not waited for there.
    if (const auto known = lane.stacks.find(stack); known != lane.stacks.end()) {
        form.stack = known->second;
    } else if (hasStack) {
        OperatorStacks::Taken taken =
            m_stacks.take(lane.frames, isLaunch ? ModuleNames::MayWait::No : ModuleNames::MayWait::Yes);
        form.stack = std::move(taken.frames);
        if (!taken.hasAllPaths)
            return std::make_shared<const OperatorForm>(std::move(form));
        lane.stacks[stack] = form.stack;
    }
    lane.keepForm(key, std::make_shared<const OperatorForm>(std::move(form)));
    return lane.findForm(key);
}

bool OperatorWatcher::enter(const hooks::Operator& call, bool isLaunch)
{
    constexpr std::size_t deepest = 1024;
    OperatorLog::Lane& lane = m_log.lane();
    const std::uint64_t position = m_stacks.position();
    const bool isFromPython = position != 0 && (lane.open.empty() || lane.open.back().position != position);
    if (isLaunch && !isFromPython)
        return true;
    // Only those that ended on another thread pile up.
    if (lane.open.size() == deepest)
        lane.open.clear();
    std::shared_ptr<const OperatorForm> form = formOf(lane, call, isFromPython, isLaunch);
    if (!form)
        return false;
    lane.open.push_back({call.identity,
                         position,
                         {.form = std::move(form), .start = now(), .detail = call.sequence, .thread = lane.thread}});
    return true;
}

void OperatorWatcher::leave(const void* identity)
{
    OperatorLog::Lane& lane = m_log.lane();
    for (auto open = lane.open.end(); open != lane.open.begin();) {
        if ((--open)->identity != identity)
            continue;
        open->call.end = now();
        if (!m_isOver)
            lane.add(std::move(open->call));
        lane.open.erase(open);
        return;
    }
}

void OperatorWatcher::addMemory(hooks::Memory action, std::uint32_t device, std::uint64_t address, std::uint64_t bytes)
{
    // Also in a pause, or the amounts afterwards would be wrong.
    if (m_isOver)
        return;
    OperatorLog::Lane& lane = m_log.lane();
    const OperatorLog::Lane::Form uncounted(OperatorLog::Lane::Form(),
                                            m_memoryForms.at(static_cast<std::size_t>(action)).get());
    lane.add({uncounted, now(), 0, bytes, address, lane.thread, device});
}

void OperatorWatcher::onEnter(const CallFacts& facts, const CUpti_CallbackData& call)
{
    if (!facts.queuesWork)
        return;
    // Without a context, CUPTI leaves the name's pointer unset.
    const bool hasName = facts.launchesKernel && call.context && call.symbolName;
    if (!m_hasPyTorch)
        lookForPyTorch();
    else
        enter({.identity = &facts, .name = hasName ? call.symbolName : facts.name.c_str(), .isDescribed = true}, true);
}

void OperatorWatcher::onLeave(const CallFacts& facts)
{
    if (facts.queuesWork && m_hasPyTorch)
        leave(&facts);
}

/// An executable graph's nodes are clones, with ids of their own. Each is logged at the moment of its original.
void OperatorWatcher::onGraphNode(CUpti_CallbackId id, const CUpti_GraphData& graph)
{
    if (id != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && id != CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED &&
        id != CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING)
        return;
    std::uint64_t node = 0;
    std::uint64_t original = 0;
    if (m_cupti.getGraphNodeId(graph.node, &node) != CUPTI_SUCCESS ||
        (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED &&
         m_cupti.getGraphNodeId(graph.originalNode, &original) != CUPTI_SUCCESS))
        return;
    OperatorLog::Lane& lane = m_log.lane();
    const std::scoped_lock lock(m_mutex);
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
        m_nodes.erase(node);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && m_gate.isOpen()) {
        lane.add(m_nodes[node] = {.form = m_nodeForm, .start = now(), .detail = node, .thread = lane.thread});
    } else if (const auto known = m_nodes.find(original);
               id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED && known != m_nodes.end()) {
        LoggedOperator clone = known->second;
        clone.detail = node;
        lane.add(m_nodes[node] = clone);
    }
}

void OperatorWatcher::onNewNodeId(std::uint64_t before, std::uint64_t after)
{
    OperatorLog::Lane& lane = m_log.lane();
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_nodes.extract(before)) {
        known.mapped().detail = after;
        lane.add(known.mapped());
    }
}

void OperatorWatcher::writeDown(JournalWriter& journal)
{
    m_log.writeDown(journal, m_cupti.clock);
    std::unique_lock lock(m_mutex);
    const std::vector<std::string> warnings = std::exchange(m_warnings, {});
    lock.unlock();
    for (const std::string& warning : warnings)
        journal.warn(warning);
}

} // namespace warpline
