#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace warpline {

/// A second thread that runs tasks in the order in which they were posted. It starts with the first, and takes no
/// signals. Once a task has thrown, the rest are dropped and posting and waiting throw the same.
class Worker {
public:
    /// post() blocks while `backlog` tasks are unfinished, which bounds their memory.
    /// Once idle, it sleeps until it has a `batch` of tasks or is waited for, since waking it costs more than a small
    /// task.
    explicit Worker(std::size_t backlog, std::size_t batch = 1) : m_backlog(backlog), m_batch(batch) {}
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    /// Drops the tasks that have not begun. Declare it after all that they use.
    ~Worker();

    void post(std::function<void()> task);
    void wait();
    /// False if a task is still unfinished after that long.
    bool waitFor(std::chrono::milliseconds patience);
    bool isIdle() const;

private:
    void run();
    void waitUntilAtMost(std::unique_lock<std::mutex>& lock, std::size_t unfinished);

    std::size_t m_backlog;
    std::size_t m_batch;
    mutable std::mutex m_mutex;
    std::condition_variable m_posted;
    std::condition_variable m_finished;
    std::deque<std::function<void()>> m_tasks; ///< The running one stays at the front.
    std::exception_ptr m_failure;
    bool m_isEnding = false;
    std::thread m_thread;
};

/// A thread on which no signal is ever delivered.
std::thread quietThread(std::function<void()> body);

} // namespace warpline
