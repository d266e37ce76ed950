#include "core/base/Worker.h"

#include <csignal>
#include <memory>
#include <utility>

namespace warpline {

Worker::~Worker()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_isEnding = true;
    }
    m_posted.notify_one();
    if (m_thread.joinable())
        m_thread.join();
}

void Worker::post(std::function<void()> task)
{
    std::unique_lock lock(m_mutex);
    waitUntilAtMost(lock, m_backlog - 1);
    if (!m_thread.joinable())
        m_thread = quietThread([this] { run(); });
    m_tasks.push_back(std::move(task));
    if (m_tasks.size() >= m_batch)
        m_posted.notify_one();
}

void Worker::wait()
{
    m_posted.notify_one();
    std::unique_lock lock(m_mutex);
    waitUntilAtMost(lock, 0);
}

bool Worker::waitFor(std::chrono::milliseconds patience)
{
    m_posted.notify_one();
    std::unique_lock lock(m_mutex);
    if (!m_finished.wait_for(lock, patience, [&] { return m_tasks.empty(); }))
        return false;
    waitUntilAtMost(lock, 0);
    return true;
}

bool Worker::isIdle() const
{
    const std::scoped_lock lock(m_mutex);
    return m_tasks.empty();
}

void Worker::waitUntilAtMost(std::unique_lock<std::mutex>& lock, std::size_t unfinished)
{
    m_finished.wait(lock, [&] { return m_failure || m_tasks.size() <= unfinished; });
    if (m_failure)
        std::rethrow_exception(m_failure);
}

void Worker::run()
{
    std::unique_lock lock(m_mutex);
    while (!m_failure) {
        m_posted.wait(lock, [&] { return m_isEnding || !m_tasks.empty(); });
        if (m_isEnding)
            return;
        std::function<void()> task = std::move(m_tasks.front());
        lock.unlock();
        std::exception_ptr failure;
        try {
            std::exchange(task, {})();
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        m_failure = failure;
        m_tasks.pop_front();
        m_finished.notify_all();
    }
    m_tasks.clear();
}

std::thread quietThread(std::function<void()> body)
{
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::shared_ptr<void> restore(nullptr, [&](void*) { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });
    return std::thread(std::move(body));
}

} // namespace warpline
