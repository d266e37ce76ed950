#include "widgets/LatestJob.h"

#include "core/model/Error.h"
#include "widgets/Text.h"

#include <QDeadlineTimer>

namespace warpline {

LatestJob::LatestJob(QObject* parent) : QObject(parent)
{
    m_thread.setMaxThreadCount(1);
}

LatestJob::~LatestJob()
{
    cancel();
    m_thread.waitForDone();
}

void LatestJob::cancel()
{
    m_settled = m_cancelledUpTo = m_newest.load();
}

void LatestJob::submit(std::function<Delivery(const Checkpoint&)> job)
{
    m_thread.start([this, number = ++m_newest, job = std::move(job)] {
        if (number != m_newest || number <= m_cancelledUpTo)
            return;
        Delivery delivery;
        constexpr std::chrono::milliseconds reportPeriod(100);
        QDeadlineTimer nextReport(reportPeriod);
        try {
            delivery = job([&](double fraction) {
                if (number <= m_cancelledUpTo)
                    throw Error("cancelled");
                if (nextReport.hasExpired()) {
                    nextReport.setRemainingTime(reportPeriod);
                    post(number, [this, fraction] { Q_EMIT progressed(fraction); });
                }
            });
        } catch (const std::exception& error) {
            delivery = [this, message = plainText(error.what())] { Q_EMIT failed(message); };
        }
        post(number, [this, number, delivery = std::move(delivery)] {
            m_settled = number;
            delivery();
        });
    });
}

void LatestJob::post(std::uint64_t number, Delivery delivery)
{
    const auto deliverIfWanted = [this, number, delivery = std::move(delivery)] {
        if (number > m_cancelledUpTo)
            delivery();
    };
    QMetaObject::invokeMethod(this, deliverIfWanted, Qt::QueuedConnection);
}

void releaseElsewhere(std::shared_ptr<const void> value)
{
    if (value)
        QThreadPool::globalInstance()->start([kept = std::move(value)]() mutable { kept.reset(); });
}

} // namespace warpline
