#include "capture/collector/Collector.h"

#include "capture/collector/Endings.h"
#include "capture/collector/Snapshots.h"
#include "capture/collector/Subscription.h"
#include "capture/collector/ThisProcess.h"
#include "core/base/Error.h"
#include "core/base/Worker.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace warpline {
namespace {

/// Costs nothing measurable, and bounds what a killed process loses.
constexpr Time flushPeriod = 100 * millisecond;
/// How long closing waits for work that is still on the GPU. Programs often exit without synchronising, and doing that
/// for them would change what they print.
constexpr Time longestDrain = second;

using namespace std::chrono_literals;

constexpr auto patienceWithFlush = 20ms;
constexpr auto patienceWithLastFlush = 800ms;

void complain(const char* state, const char* cause)
{
    std::fprintf(stderr, "warpline: process %d is %s: %s\n", ::getpid(), state, cause);
}

/// The time in it tells the journal from that of what the process was before an exec.
std::string journalNameOf(const Process& process)
{
    return std::to_string(process.startUnixNs) + "-" + process.host + "-" + std::to_string(process.pid) +
           std::string(journalSuffix);
}

Process thisProcess()
{
    return {.host = hostName(),
            .pid = static_cast<std::uint32_t>(::getpid()),
            .parentPid = static_cast<std::uint32_t>(::getppid()),
            .name = program_invocation_short_name,
            .startUnixNs = unixNow(),
            .rank = rankOfProcess()};
}

bool isWanted(const CaptureSettings& settings)
{
    return (settings.switches.children || ::getpid() == settings.targetPid) && unixNow() < settings.closesAt &&
           ::access(settings.stopFile().c_str(), F_OK) != 0;
}

} // namespace

Collector* Collector::start() noexcept
{
    static std::once_flag once;
    static std::atomic<Collector*> recording = nullptr;
    try {
        std::call_once(once, [] {
            static Collector* collector = nullptr; // Kept even if it fails, as CUPTI may call it back.
            if (std::optional<CaptureSettings> settings = CaptureSettings::fromEnvironment();
                settings && isWanted(*settings))
                collector = new Collector(std::move(*settings));
            recording = collector && collector->begin() ? collector : nullptr;
        });
    } catch (const std::exception& error) {
        complain("not being recorded", error.what());
    }
    if (isForkedChild() && recording.exchange(nullptr))
        complain("not being recorded",
                 "it was forked after its parent had begun to use NVTX or CUDA; start it with exec or \"spawn\"");
    return recording;
}

bool Collector::begin()
{
    watchForForks();
    const Process process = thisProcess();
    m_journalName = journalNameOf(process);
    m_journal.emplace(m_settings.journalFolder + "/" + m_journalName, m_settings.keep).add(process);
    m_journal->flush();
    try {
        m_subscription = new Subscription(m_settings, *m_journal, [this](const auto& write) { withJournal(write); });
        m_subscription->begin();
        if (m_settings.isArmed)
            endJournal({});
        else if (m_settings.snapshotInterval > 0)
            snapshots::begin(m_settings.snapshotInterval);
        quietThread([this] { run(); }).detach();
    } catch (const std::exception& error) {
        endJournal(std::string("Nothing could be recorded: ") + error.what() + ".");
        return false;
    }
    watchForEndings(m_exitNotifier, Subscription::isThisThreadLaunching);
    return true;
}

bool Collector::attachNvtx(void* exportTable, int nvtxVersion) const noexcept
{
    return m_subscription->attachNvtx(exportTable, nvtxVersion);
}

/// The body of our thread. Closing happens here too, whoever asks for it, so it happens once.
void Collector::run()
{
    ::pthread_setname_np(::pthread_self(), "warpline-write");
    try {
        m_cuptiThread.post([this] {
            ::pthread_setname_np(::pthread_self(), "warpline-flush");
            m_subscription->adoptThisThread();
        });
        m_settings.isArmed ? serveTriggers() : close(follow());
    } catch (const std::exception& error) {
        endJournal(std::string("The recording ended early: ") + error.what() + ".");
    }
    snapshots::end();
    m_exitNotifier.hangUp();
}

void Collector::serveTriggers()
{
    for (std::optional<TriggeredPart> part = awaitTrigger(0); part; part = awaitTrigger(part->number)) {
        open(*part);
        close(follow());
        snapshots::end();
    }
}

std::optional<TriggeredPart> Collector::awaitTrigger(std::uint32_t last)
{
    for (Time pause = 0; !m_subscription->isBroken() && !isAskedToStop(); pause = flushPeriod) {
        const ExitNotifier::News news = m_exitNotifier.wait(std::chrono::nanoseconds(pause));
        if (news.isFinal())
            break;
        m_exitNotifier.answer(news);
        if (const TriggeredPart part = m_settings.latestPart(); part.number > last && unixNow() < part.closesAt)
            return part;
    }
    return std::nullopt;
}

void Collector::open(const TriggeredPart& part)
{
    m_closesAt = part.closesAt;
    m_closed = false;
    withJournal([&](JournalWriter& journal) { journal.moveTo(m_settings.folderFor(part) + "/" + m_journalName); });
    if (m_closed)
        return;
    if (m_settings.snapshotInterval > 0) // Before any callback tells it of a call.
        snapshots::begin(m_settings.snapshotInterval);
    m_cuptiThread.post([this] {
        try {
            m_subscription->attach();
        } catch (const Error& error) {
            endJournal(std::string("Nothing could be recorded: ") + error.what() + ".");
        }
    });
}

bool Collector::isAskedToStop() const
{
    return ::access(m_settings.stopFile().c_str(), F_OK) == 0;
}

ProcessState Collector::follow()
{
    for (Time now = unixNow();;) {
        const Time nextChange = now < m_settings.opensAt ? m_settings.opensAt : m_closesAt;
        const ExitNotifier::News news =
            m_exitNotifier.wait(std::chrono::nanoseconds(std::clamp<Time>(nextChange - unixNow(), 0, flushPeriod)));
        const ProcessState state{news.leaving, static_cast<std::uint32_t>(news.signal)};
        now = unixNow();
        if (news.isFinal())
            return state;
        if (const TriggeredPart part = m_settings.isArmed ? m_settings.latestPart() : TriggeredPart(); part.number > 0)
            m_closesAt = std::min(m_closesAt, part.closesAt); // It may have been cut short.
        if (m_closed || m_subscription->isBroken() || now >= m_closesAt || isAskedToStop())
            return {Leaving::Asked};
        if (news.leaving == Leaving::Exec)
            waitForWork(state, longestDrain);
        if (m_cuptiThread.waitFor(patienceWithFlush)) {
            m_cuptiThread.post([this, now] { m_subscription->advance(now); });
            m_cuptiThread.waitFor(patienceWithFlush);
        }
        writeDown(state);
        m_exitNotifier.answer(news);
    }
}

void Collector::close(const ProcessState& state)
{
    // First what needs no CUPTI: a thread that a signal has stopped may hold one of its locks.
    writeDown(state);
    if (state.leaving == Leaving::Asked)
        m_cuptiThread.post([this] { m_subscription->stop(); });
    // A signal would have ended the work at once. At the end of a duration, nobody is kept waiting.
    if (state.leaving != Leaving::Signal)
        waitForWork(state, unixNow() >= m_closesAt ? CaptureSettings::longestClosing : longestDrain);
    m_subscription->endSampling();
    m_cuptiThread.post([this] { m_subscription->takeTheRest(); });
    // Ending a process under a flush could crash it, so one that exits is kept for longer.
    const bool hasAll = m_cuptiThread.waitFor(patienceWithLastFlush * (state.leaving == Leaving::Exit ? 4 : 1));
    withJournal([&](JournalWriter& journal) {
        if (!hasAll)
            journal.warn("CUPTI did not give up its last records, most likely because a launch was waiting for room in "
                         "a full queue. The stretch that may lack work is marked.");
        m_subscription->writeDown(journal, state);
        if (!m_subscription->isBroken())
            journal.end();
        journal.flush();
        m_closed = true;
    });
    if (state.leaving == Leaving::Asked && !m_exitNotifier.news().isFinal())
        m_cuptiThread.post([this] { m_subscription->leave(); });
}

void Collector::waitForWork(const ProcessState& state, Time longest)
{
    const RecordClock& clock = m_subscription->clock();
    const Time began = clock.now();
    Time written = began;
    while (true) {
        if (m_cuptiThread.isIdle())
            m_cuptiThread.post([this] { m_subscription->flush(); });
        m_cuptiThread.waitFor(patienceWithFlush);
        if (!m_subscription->holdsWorkFrom(began))
            return;
        const Leaving leaving = m_exitNotifier.news().leaving;
        if (leaving == Leaving::Signal || clock.now() - began >= (leaving == Leaving::Unknown ? longest : longestDrain))
            return;
        if (clock.now() - written >= flushPeriod) {
            writeDown(state);
            written = clock.now();
        }
        std::this_thread::sleep_for(2ms);
    }
}

void Collector::writeDown(const ProcessState& state)
{
    withJournal([&](JournalWriter& journal) {
        m_subscription->writeDown(journal, state);
        journal.flush();
    });
}

void Collector::withJournal(const std::function<void(JournalWriter&)>& write) noexcept
{
    const std::scoped_lock lock(m_journalMutex);
    if (m_closed)
        return;
    try {
        write(*m_journal);
    } catch (const std::exception& error) {
        m_closed = true;
        complain("no longer being recorded, and runs on", error.what());
    }
}

void Collector::endJournal(const std::string& warning) noexcept
{
    withJournal([&](JournalWriter& journal) {
        if (!warning.empty())
            journal.warn(warning);
        journal.end();
        journal.flush();
        m_closed = true;
    });
}

} // namespace warpline
