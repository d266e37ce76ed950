#include "capture/collector/BufferPool.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t readyAtFirst = 4;
constexpr std::size_t readyAtMost = 32;

} // namespace

BufferPool::BufferPool() : m_ready(readyAtFirst, Buffer(bufferSize)) {}

std::uint8_t* BufferPool::take()
{
    const std::scoped_lock lock(m_mutex);
    if (m_ready.empty())
        m_ready.emplace_back(bufferSize);
    Buffer& lent = m_lent[m_taken++] = std::move(m_ready.back());
    m_ready.pop_back();
    return lent.data();
}

void BufferPool::giveBack(std::uint8_t* buffer)
{
    std::unique_lock lock(m_mutex);
    const auto lent = std::ranges::find_if(m_lent, [&](const auto& entry) { return entry.second.data() == buffer; });
    if (lent == m_lent.end())
        return; // It came from a profiler that had CUPTI before us.
    Buffer returned = std::move(m_lent.extract(lent).mapped());
    lock.unlock();
    std::ranges::fill(returned, 0);
    lock.lock();
    if (m_ready.size() < readyAtMost)
        m_ready.push_back(std::move(returned));
}

std::uint64_t BufferPool::taken() const
{
    const std::scoped_lock lock(m_mutex);
    return m_taken;
}

bool BufferPool::hasBack(std::uint64_t count) const
{
    const std::scoped_lock lock(m_mutex);
    return m_lent.empty() || m_lent.begin()->first >= count;
}

} // namespace warpline
