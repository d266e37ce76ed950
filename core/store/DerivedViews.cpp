#include "core/store/DerivedViews.h"

namespace warpline {
namespace {

/// Nothing says that a launch has had its last node. It is taken to be over when so many later ones have begun.
constexpr std::size_t mostOpenLaunches = 4096;

} // namespace

void MemoryLevels::add(const Event& event, const Signature& signature)
{
    if (signature.destination == MemoryKind::Pageable || signature.destination == MemoryKind::Pinned)
        return;
    finish(event.start);
    // What is released may have been allocated before the recording began.
    const std::uint64_t bytes = signature.kind == EventKind::Release
                                    ? m_level.amount - std::min(m_level.amount, event.amount)
                                    : m_level.amount + event.amount;
    m_level = event;
    m_level.amount = bytes;
}

void MemoryLevels::finish(Time end)
{
    m_level.end = std::max(m_level.start, end);
    if (m_level.amount > 0)
        m_sink(m_level);
}

void GraphLaunches::add(const Event& node)
{
    if (const auto open = m_byCorrelation.find(node.correlation); open != m_byCorrelation.end()) {
        open->second->end = std::max(open->second->end, node.end);
        ++open->second->amount;
        return;
    }
    if (m_open.size() == mostOpenLaunches)
        emitOldest();
    Event& launch = m_open.emplace_back(node);
    launch.amount = 1;
    if (node.correlation != 0)
        m_byCorrelation.emplace(node.correlation, &launch);
}

void GraphLaunches::finish()
{
    while (!m_open.empty())
        emitOldest();
}

void GraphLaunches::emitOldest()
{
    m_sink(m_open.front());
    m_byCorrelation.erase(m_open.front().correlation);
    m_open.pop_front();
}

} // namespace warpline
