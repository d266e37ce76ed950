#include "core/derive/Projection.h"
#include "core/query/OperatorTracker.h"

namespace warpline {
namespace {

class OperatorProjection : public Pass {
public:
    explicit OperatorProjection(const PassContext& context)
        : m_context(context), m_modules(context, Projected::Modules), m_operators(context, Projected::Operators)
    {
        // Only the timeline shows them, and it always has the whole trace.
        if (context.scope == TimeRange::all() && hasOperators(context.trace))
            m_tracker = std::make_unique<OperatorTracker>(context.trace, context.scope);
    }

    bool followsWork() const override { return m_tracker != nullptr; }

    void addWork(const Event& work, const Event* call) override
    {
        const OperatorTracker::Call inner = m_tracker->launcherOf(work, call);
        m_modules.add(work, inner ? std::span(modulesOf(*inner)) : std::span<const Projection::Launcher>());
        if (!inner) {
            m_operators.add(work, {});
            return;
        }
        // What the user called, or the node within autograd's engine, and what launched the work.
        const OperatorCall* outer = inner.get();
        while (outer->parent && !m_context.trace.nameOf(outer->parent->event).starts_with("autograd::engine::"))
            outer = outer->parent.get();
        const std::uint64_t replay = m_context.signatures.of(work).graph != 0 ? work.correlation : 0;
        const std::array<Projection::Launcher, 2> both{
            {{signatureOf(*outer), outer->event.start, replay}, {signatureOf(*inner), inner->event.start, replay}}};
        m_operators.add(work, std::span(both).first(outer == inner.get() ? 1 : 2));
    }

    void finish() override
    {
        m_modules.finish();
        m_operators.finish();
    }

private:
    SignatureId signatureOf(const OperatorCall& call)
    {
        const Signature& own = m_context.signatures.of(call.event);
        const auto [entry, isNew] = m_operatorSignatures.try_emplace(own.name);
        if (isNew)
            entry->second = m_context.out.addSignature({.kind = EventKind::Operator, .name = own.name});
        return entry->second;
    }

    const std::vector<Projection::Launcher>& modulesOf(const OperatorCall& call)
    {
        OperatorSites& sites = m_tracker->sites();
        const auto [entry, isNew] = m_moduleLists.try_emplace({sites.siteOf(call.stack).module, call.pass});
        if (!isNew || call.pass == TrainingPass::None)
            return entry->second;
        std::vector<StackId> frames = sites.modulesOf(call.stack);
        frames.insert(frames.begin(), 0);
        for (const StackId frame : frames) {
            const auto [known, isFirst] = m_moduleSignatures.try_emplace({sites.modulePathOf(frame), call.pass});
            const StringId name =
                frame == 0 ? 0 : m_context.trace.frameEntry(m_context.trace.stackEntry(frame).frame).function;
            if (isFirst)
                known->second = m_context.out.addSignature({.kind = EventKind::Module,
                                                            .name = name,
                                                            .subtype = static_cast<std::uint32_t>(call.pass),
                                                            .stack = {frame}});
            entry->second.push_back({known->second});
        }
        return entry->second;
    }

    PassContext m_context;
    Projection m_modules;
    Projection m_operators;
    std::unique_ptr<OperatorTracker> m_tracker;
    std::unordered_map<StringId, SignatureId> m_operatorSignatures;
    std::map<std::pair<std::string, TrainingPass>, SignatureId> m_moduleSignatures;
    std::map<std::pair<StackId, TrainingPass>, std::vector<Projection::Launcher>> m_moduleLists;
};

} // namespace

const PassKind operatorProjectionPass{.id = 8, .version = 1, .make = makePass<OperatorProjection>};

} // namespace warpline
