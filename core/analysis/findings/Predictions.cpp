#include "core/analysis/findings/Predictions.h"

#include "core/analysis/findings/Evidence.h"
#include "core/analysis/run/HostLink.h"

namespace warpline {
namespace {

/// The change that stands for each kind of remedy. Empty where none does.
struct Remedies {
    const Trace& trace;
    const Fault& found;

    Change operator()(const fault::BlockingCall& facts) const
    {
        const Signature& gap = trace.signature(facts.gaps.longest.signature);
        // A quick asynchronous copy has no call site of its own, and the gap has that of the synchronise after it.
        return change::noWaits([name = trace.text(gap.resultName),
                                site = callSiteOf(trace.frames(gap.stack))](const Trace& whole, const Signature& call) {
            return callSiteOf(whole.frames(call.stack)) == site && (!site.empty() || whole.text(call.name) == name);
        });
    }
    Change operator()(const fault::LaunchBound& /*facts*/) const { return change::graphs(); }
    Change operator()(const fault::Allocation& /*facts*/) const
    {
        return change::noCalls({CallRole::Allocate, CallRole::Free});
    }
    Change operator()(const fault::HostFunction& facts) const
    {
        const ThreadState state = facts.blame.state;
        return facts.blame.site == 0 ? Change()
                                     : change::noHostFunction(HostStacks(trace).frameOf(facts.blame.site).function,
                                                              isWorking(state) ? std::nullopt : std::optional(state));
    }
    Change operator()(const fault::PageableCopies& facts) const
    {
        return change::pinned(facts.bestRate * HostLink::usualShare);
    }
    Change operator()(const fault::CopyBound& facts) const
    {
        return facts.isRoundTrip ? change::noCopies(HostCopies::smallSize) : Change();
    }
    Change operator()(const fault::SmallGrids& facts) const { return shorterKernels(facts.signatures, facts.time); }
    Change operator()(const fault::InKernel& facts) const
    {
        return shorterKernels(facts.signatures, facts.launches.time);
    }
    Change operator()(const fault::LateRanks& facts) const
    {
        return facts.ranks.empty() ? Change() : change::neverLate(facts.ranks);
    }

    template <typename Facts>
    Change operator()(const Facts& facts) const
    {
        if constexpr (std::is_base_of_v<fault::TellingKernels, Facts>)
            return change::shorterWork(
                [isAmong = facts.isAmong](const Trace& whole, SignatureId id) {
                    return isAmong(whole.text(whole.signature(id).name));
                },
                1 - facts.share);
        else
            return {};
    }

    /// The launches that are like those take `time`, and lose the fault's saving.
    Change shorterKernels(std::span<const SignatureId> signatures, Time time) const
    {
        std::set<KernelShape> all;
        for (const SignatureId id : signatures)
            all.insert(shapeOf(trace, id));
        return change::shorterWork(
            [=](const Trace& whole, SignatureId id) { return all.contains(shapeOf(whole, id)); },
            std::max(1 - (static_cast<double>(found.saving) / static_cast<double>(std::max<Time>(time, 1))), 0.0));
    }
};

} // namespace

std::optional<Time> Predictor::savingOf(std::span<const Fault> faults, const Progress& progress)
{
    constexpr std::uint64_t mostEvents = 200'000;
    std::vector<Change> changes;
    for (const Fault& each : faults) {
        changes.push_back(each.steps == 0 ? Change() : std::visit(Remedies{m_trace, each}, each.facts));
        if (!changes.back())
            return std::nullopt;
    }
    if (!m_simulation)
        m_simulation.emplace(m_trace, mostEvents, progress);
    const auto isOfOther = [&](const Fault& each) {
        return each.gpu && std::ranges::none_of(m_simulation->job().processes(), [&](const FollowedProcess& followed) {
                   return followed.trace == &m_trace.whole() &&
                          followed.graph.process == m_trace.trackOf(each.example).process;
               });
    };
    // A step that is singled out may be long from a wait for the next one's work, which is not replayed.
    if (m_simulation->steps().size() < (m_trace.isExcerpt() ? 2U : 1U) || std::ranges::any_of(faults, isOfOther))
        return std::nullopt;
    const Prediction prediction = m_simulation->predict(changes);
    // A fault of few steps may lie outside those that are replayed.
    if (std::ranges::count(prediction.changed, 0U) > 0)
        return std::nullopt;
    return prediction.stepSaving;
}

} // namespace warpline
