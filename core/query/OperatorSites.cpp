#include "core/query/OperatorSites.h"

#include "core/model/EventKinds.h"

#include <ranges>

namespace warpline {

OperatorSites::Site OperatorSites::siteOf(StackId stack)
{
    std::vector<StackId> unknown;
    for (StackId id = stack; !m_sites.contains(id); id = m_trace.stackEntry(id).caller)
        unknown.push_back(id);
    for (const StackId id : std::views::reverse(unknown)) {
        const FrameEntry& frame = m_trace.frameEntry(m_trace.stackEntry(id).frame);
        Site site = m_sites[m_trace.stackEntry(id).caller];
        // An optimiser may be given a closure that runs the model.
        if (m_trace.text(frame.function).starts_with(moduleFramePrefix))
            site = {id};
        else if (containsAny(m_trace.text(frame.file),
                             {"torch/optim/", "torch/nn/utils/clip_grad.py", "amp/grad_scaler.py"}))
            site.isOptimizer = m_trace.text(frame.function) != "scale";
        m_sites[id] = site;
    }
    return m_sites[stack];
}

std::string OperatorSites::lineOf(StackId stack)
{
    StackId site = m_stacks.siteOf(stack);
    while (site != 0 && m_trace.frameEntry(m_trace.stackEntry(site).frame).line == 0)
        site = m_trace.stackEntry(site).caller;
    return site == 0 ? "" : placeOf(innermostOf(m_trace, site));
}

const std::string& OperatorSites::modulePathOf(StackId stack)
{
    const auto [entry, isNew] = m_paths.try_emplace(siteOf(stack).module);
    for (const StackId module : isNew ? modulesOf(stack) : std::vector<StackId>()) {
        const std::string name = innermostOf(m_trace, module).function.substr(moduleFramePrefix.size());
        std::string& path = entry->second;
        if (name.find('.') != std::string::npos)
            path.clear();
        path += (path.empty() ? "" : ".") + name;
    }
    return entry->second;
}

std::vector<StackId> OperatorSites::modulesOf(StackId stack)
{
    constexpr std::size_t deepest = 64;
    std::vector<StackId> modules;
    for (StackId id = siteOf(stack).module; id != 0 && modules.size() < deepest;
         id = siteOf(m_trace.stackEntry(id).caller).module)
        modules.push_back(id);
    std::ranges::reverse(modules);
    return modules;
}

std::string operatorNameOf(const Trace& trace, const Signature& signature)
{
    if (isCall(signature.kind))
        return "(no operator)";
    const std::string& name = trace.text(signature.name);
    return xlaOperationOf(name).value_or(XlaOperation{name}).name;
}

} // namespace warpline
