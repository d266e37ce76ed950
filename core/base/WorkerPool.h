#pragma once

#include "core/base/Worker.h"

#include <algorithm>
#include <atomic>

namespace warpline {

/// Workers that are dealt out in turn. What must be done in order goes to one of them.
class WorkerPool {
public:
    /// `backlog` and `batch` are those of each.
    WorkerPool(std::size_t count, std::size_t backlog, std::size_t batch = 1)
    {
        while (m_workers.size() < std::max<std::size_t>(count, 1))
            m_workers.emplace_back(backlog, batch);
    }

    Worker& next() { return m_workers[m_dealt++ % m_workers.size()]; }
    void wait() { std::ranges::for_each(m_workers, &Worker::wait); }

private:
    std::deque<Worker> m_workers;
    std::atomic<std::size_t> m_dealt = 0;
};

} // namespace warpline
