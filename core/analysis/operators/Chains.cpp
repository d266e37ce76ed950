#include "core/analysis/operators/Chains.h"

namespace warpline {

void ChainFinder::add(const Event& work, const OperatorCall* launcher, const OperatorCost* cost)
{
    constexpr std::size_t mostNamed = 6;
    Chain& chain = m_open[work.track];
    if (!launcher || !cost || cost->family != OperatorCost::Family::Elementwise ||
        launcher->pass == TrainingPass::Optimizer || launcher->stack == 0 ||
        m_trace.signature(work.signature).kind != EventKind::Kernel) {
        end(chain);
        return;
    }
    // Where it is written, which may be in a library of models. PyTorch's own functions only pass the call on.
    StackId site = launcher->stack;
    for (StackId id = site; id != 0; id = m_trace.stackEntry(id).caller) {
        if (const StackFrame frame = innermostOf(m_trace, id); frame.line != 0 && !isOfPyTorch(frame)) {
            site = id;
            break;
        }
    }
    const std::uint32_t function = m_stacks.frameOf(site).key;
    if (function != chain.function || cost->m != chain.elements)
        end(chain);
    if (chain.kernels.count == 0)
        chain = {function, site, cost->m};
    chain.kernels.add(work);
    const StringId name = m_trace.signature(launcher->event.signature).name;
    if (chain.names.size() < mostNamed)
        chain.names.push_back(name);
    if (cost->flops > 0) {
        chain.isMixed = chain.isMixed || (chain.lastComputing != 0 && chain.lastComputing != name);
        chain.lastComputing = name;
    }
}

void ChainFinder::end(Chain& chain)
{
    constexpr std::uint64_t shortest = 3;
    // Copies, or one operator over and over, are more likely done to one tensor after another.
    if (chain.kernels.count >= shortest && chain.isMixed) {
        auto& [found, costliest] = m_found[{chain.kernels.longest.track, chain.function}];
        found.kernels.add(chain.kernels);
        ++found.chains;
        found.saving += chain.kernels.time - chain.kernels.longest.duration();
        if (chain.kernels.time > costliest)
            std::tie(costliest, found.site, found.names) = std::tuple(chain.kernels.time, chain.site, chain.names);
    }
    chain = {};
}

std::vector<ElementwiseChains> ChainFinder::finish()
{
    for (auto& [stream, chain] : m_open)
        end(chain);
    std::vector<ElementwiseChains> all;
    all.reserve(m_found.size());
    for (auto& [key, found] : m_found)
        all.push_back(std::move(found.first));
    return all;
}

} // namespace warpline
