#include "core/derive/PassRunner.h"

#include "core/base/Prefetch.h"
#include "core/base/Worker.h"
#include "core/derive/QueueDepth.h"
#include "core/query/CallFinder.h"
#include "core/store/EventCursor.h"

namespace warpline {
namespace {

constexpr std::size_t workBatchesInFlight = 32;

/// Work with its launch calls. A pass is quicker at a batch of its own than at taking turns with the others.
struct WorkBatch {
    std::vector<Event> works;
    std::vector<std::optional<Event>> calls;

    void findCalls(CallFinder& finder)
    {
        calls.reserve(works.size());
        for (std::size_t index = 0; index < works.size(); ++index) {
            prefetchAfter(works, index);
            prefetchRoom(calls);
            if (const Event* call = finder.callOf(works[index]))
                calls.emplace_back(*call);
            else
                calls.emplace_back();
        }
    }

    void giveTo(Pass& pass) const
    {
        for (std::size_t index = 0; index < works.size(); ++index) {
            prefetchAfter(works, index);
            prefetchAfter(calls, index);
            const std::optional<Event>& call = calls[index];
            pass.addWork(works[index], call ? &*call : nullptr);
        }
    }
};

void doOn(std::optional<Worker>& thread, auto task)
{
    if (thread)
        thread->post(std::move(task));
    else
        task();
}

void waitFor(std::optional<Worker>& thread)
{
    if (thread)
        thread->wait();
}

} // namespace

struct PassRunner::Running {
    Signatures signatures;
    std::unique_ptr<Pass> pass;
    std::optional<Worker> thread;

    explicit Running(const Trace& trace) : signatures(trace) {}
};

PassRunner::PassRunner(const Trace& trace, Time shift, TimeRange scope, const StepChoice& steps)
    : m_trace(trace), m_shift(shift), m_scope(scope), m_steps(steps)
{
}

PassRunner::~PassRunner() = default;

void PassRunner::add(const PassKind& kind, PassWriter& out)
{
    m_hasThreads = out.cores() > 2;
    Running& running = *m_passes.emplace_back(std::make_unique<Running>(m_trace));
    if (m_hasThreads)
        running.thread.emplace(workBatchesInFlight);
    // Each thread allocates from a heap of its own. Passes that are all made on one thread share cache lines, which
    // they then take from each other at every event.
    doOn(running.thread,
         [&] { running.pass = kind.make({m_trace, m_shift, m_scope, running.signatures, out, m_steps}); });
    waitFor(running.thread);
    if (running.pass->followsWork())
        m_followers.push_back(&running);
}

void PassRunner::run(const Progress& progress)
{
    if (!m_followers.empty())
        walkWork(progress);
    for (const std::unique_ptr<Running>& running : m_passes)
        doOn(running->thread, [&pass = *running->pass] { pass.finish(); });
    for (const std::unique_ptr<Running>& running : m_passes)
        waitFor(running->thread);
}

void PassRunner::walkWork(const Progress& progress)
{
    constexpr std::uint64_t perReport = 4096;
    std::vector<TrackId> streams;
    std::uint64_t all = 0;
    for (const Gpu& gpu : m_trace.gpus()) {
        std::ranges::copy(gpu.streams, std::back_inserter(streams));
        all += workOn(m_trace, gpu);
    }
    CallFinder finder(m_trace);
    std::optional<Worker> finding;
    if (m_hasThreads)
        finding.emplace(workBatchesInFlight);
    const std::size_t perBatch = m_hasThreads ? 4096 : 128;
    std::vector<Event> works;
    const auto handOver = [&] {
        doOn(finding, [this, &finder, batch = std::make_shared<WorkBatch>(WorkBatch{std::exchange(works, {})})] {
            batch->findCalls(finder);
            for (Running* follower : m_followers)
                doOn(follower->thread, [batch, &pass = *follower->pass] { batch->giveTo(pass); });
        });
        works.reserve(perBatch);
    };
    Signatures signatures(m_trace);
    EventCursor cursor(m_trace, streams, m_scope);
    for (std::uint64_t done = 0; const Event* work = cursor.next(); ++done) {
        if (progress && done % perReport == 0)
            progress(static_cast<double>(done) / static_cast<double>(all));
        prefetchRoom(works);
        if (work->start >= m_scope.start && isWork(signatures.of(*work).kind))
            works.push_back(*work);
        if (works.size() == perBatch)
            handOver();
    }
    handOver();
    waitFor(finding);
}

} // namespace warpline
