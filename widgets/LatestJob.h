#pragma once

#include <QObject>

#include <functional>
#include <memory>

class QThreadPool;

namespace warpline {

/// Runs jobs of one kind off the GUI thread, one at a time, and hands their results back on it. A job that has not
/// begun when a newer one is given is skipped.
class LatestJob : public QObject {
    Q_OBJECT

public:
    /// For a job to call as it goes: it emits progressed() now and then, and throws once the job's result is no longer
    /// wanted.
    using Checkpoint = std::function<void(double fraction)>;

    explicit LatestJob(QObject* parent = nullptr);
    /// Does not wait for the job in progress.
    ~LatestJob() override;

    /// `work` runs on another thread and must own all that it uses. The results of earlier jobs are dropped.
    template <typename Work, typename Done>
    void run(Work work, Done done)
    {
        cancel();
        follow(std::move(work), std::move(done));
    }

    /// The same, but the job in progress still delivers. For frames: a stream of requests must not starve the screen.
    template <typename Work, typename Done>
    void follow(Work work, Done done)
    {
        submit([work = std::move(work), done = std::move(done)](const Checkpoint& checkpoint) -> Delivery {
            // Qt copies what it queues, and a frame is large.
            return [done, result = std::make_shared<decltype(work(checkpoint))>(work(checkpoint))] {
                done(std::move(*result));
            };
        });
    }

    void cancel();
    /// Whether no result is still to come.
    bool isIdle() const;

Q_SIGNALS:
    void progressed(double fraction);
    void failed(const QString& message);

private:
    using Delivery = std::function<void()>;
    struct Shared;

    void submit(std::function<Delivery(const Checkpoint&)> job);

    std::shared_ptr<Shared> m_shared;
    std::uint64_t m_settled = 0;
    std::shared_ptr<QThreadPool> m_thread;
};

/// Lets go of something on another thread. Freeing a large trace's caches would hold up the GUI thread.
void releaseElsewhere(std::shared_ptr<const void> value);

} // namespace warpline
