#include "widgets/timeline/BothHalves.h"

#include <QThreadPool>

#include <future>

namespace warpline {

void doBothHalves(const std::function<void(int half)>& work)
{
    const auto second = std::make_shared<std::packaged_task<void()>>([&] { work(1); });
    std::packaged_task<void()> first([&] { work(0); });
    std::future<void> secondDone = second->get_future();
    const bool isElsewhere = QThreadPool::globalInstance()->tryStart([second] { (*second)(); });
    first();
    if (!isElsewhere)
        (*second)();
    secondDone.get();
    first.get_future().get();
}

} // namespace warpline
