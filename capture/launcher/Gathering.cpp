#include "capture/launcher/Gathering.h"

#include "capture/launcher/Diagnosis.h"
#include "capture/launcher/Links.h"
#include "core/derive/Passes.h"
#include "core/import/Symbols.h"

#include <fmt/format.h>

namespace warpline {
namespace {

/// By then, finished work has been through CUPTI's flush and a collector's.
constexpr Time journalsLag = 400 * millisecond;

void explainIfEmpty(Catalog& catalog, bool followsChildren, bool hadGpu)
{
    const bool ranOnAsPlanned = catalog.run.ending == Ending::RanOn && catalog.run.trigger == Trigger();
    if (!catalog.devices.empty() || !catalog.warnings.empty() || ranOnAsPlanned)
        return;
    if (hadGpu) {
        catalog.warnings.emplace_back("The processes that used a GPU had ended before this stretch.");
        return;
    }
    if (catalog.run.ending == Ending::RanOn) {
        catalog.warnings.emplace_back("The program had not used a GPU by then.");
        return;
    }
    try {
        const Driver driver = probeDriverFor(catalog.run.environment);
        if (catalog.cudaProcessCount() == 0 || driver.state != Driver::State::Ready)
            catalog.warnings.push_back(explainEmptyRun(driver, catalog.run, followsChildren));
    } catch (const Error& error) {
        catalog.warnings.push_back(
            fmt::format("Nothing was recorded, and the driver could not be asked why: {}.", error.what()));
    }
}

} // namespace

Gathering::Gathering(const RecordOptions& options, const RecordListener& listener, CaptureSettings settings,
                     const Run& run, CaptureWindow window, Trigger trigger)
    : m_options(options),
      m_listener(listener),
      m_settings(std::move(settings)),
      m_run(run),
      m_window(std::move(window)),
      m_trigger(std::move(trigger)),
      m_ownJournal(folder() + "/run" + std::string(journalSuffix), m_settings.keep)
{
    startReading();
    writeRun(run);
}

void Gathering::startReading()
{
    m_readingSince = unixNow();
    m_journals.reset();
    if (m_settings.keep > 0)
        m_sink = (m_watch = std::make_unique<LoopWatch>(m_options.slowStep, m_settings.keep / 2)).get();
    else
        m_sink = (m_builder = std::make_unique<TraceBuilder>(folder())).get();
    if (m_builder && m_trigger != Trigger()) // An old CUPTI has gone on tracing kernels since the last part.
        m_builder->ignoreBefore(m_run.originUnixNs + m_window.delay);
    m_journals = std::make_unique<JournalFolder>(folder(), *m_sink);
}

Run Gathering::described(Run run) const
{
    run.window = m_window;
    run.trigger = m_trigger;
    run.hostLimits = m_hostLimits;
    run.driver = m_driver;
    return run;
}

void Gathering::writeRun(const Run& run)
{
    m_ownJournal.add(described(run));
    m_ownJournal.flush();
}

void Gathering::startSampling(int target, int ignored)
{
    try {
        if (m_run.hostInterval > 0)
            m_sampler.emplace(m_settings, m_run.hostInterval, target, ignored);
    } catch (const std::exception& error) {
        m_hostLimits = {fmt::format("Nothing was sampled: {}.", error.what())};
    }
}

bool Gathering::poll()
{
    m_sensors.poll();
    if (m_readFailure)
        return true;
    try {
        // A job that launches without a pause has always written a little more.
        constexpr std::uint64_t little = std::uint64_t{1} << 21;
        const std::uint64_t bytes = m_journals->read();
        noteCards();
        noteLimits();
        if (bytes > 0)
            m_listener.progressed(m_builder ? m_builder->eventCount() : m_watch->eventCount());
        if (m_watch && bytes < little)
            watchSteps();
        return bytes == 0;
    } catch (const std::exception& error) {
        if (m_watch) { // It has days to go, and needs nothing of what it has read.
            if (std::exchange(m_lastComplaint, error.what()) != error.what())
                m_listener.noticed(fmt::format("watching the steps anew: {}", error.what()));
            startReading();
        } else {
            m_readFailure = std::current_exception();
        }
        return true;
    }
}

void Gathering::watchSteps()
{
    const Time now = unixNow() - journalsLag;
    if (const std::optional<Trigger> alarm = m_watch->review(now))
        m_alarm = alarm;
    m_journals->removePiecesBefore(now - m_settings.keep);
    // A program may give each range a name of its own, or start ever new processes.
    constexpr std::size_t mostNames = 200'000;
    const Catalog& catalog = m_watch->catalog();
    if (m_watch->dictionary().strings().size() + m_watch->dictionary().signatures().size() + catalog.labels.size() +
                catalog.streams.size() + catalog.processes.size() >
            mostNames &&
        now - m_readingSince > 4 * m_settings.keep)
        startReading();
}

void Gathering::closeNow()
{
    m_settings.closesAt = std::min(m_settings.closesAt, unixNow());
    m_window.duration = m_settings.closesAt - m_run.originUnixNs - m_window.delay;
}

bool Gathering::isOver() const
{
    const Time since = unixNow() - m_settings.closesAt;
    return since >= 0 && (unfinishedProcesses().empty() || since > CaptureSettings::longestClosing + second);
}

/// At once, in case the run is killed.
void Gathering::noteLimits()
{
    if (m_sampler && m_sampler->limits() != m_hostLimits) {
        m_hostLimits = m_sampler->limits();
        writeRun(m_run);
    }
}

/// Best done while the program runs: a card that nobody uses takes a second to wake.
void Gathering::noteCards()
{
    const Catalog& catalog = m_sink->catalog();
    std::vector<std::string> fresh;
    for (const Device& device : catalog.devices) {
        if (!m_probedCards.insert(device.uuid).second)
            continue;
        fresh.push_back(device.uuid);
        if (const Process& user = catalog.processes[device.process];
            m_options.switches.sensors && !m_isEnding && user.host == hostName())
            m_sensors.add(user, device);
    }
    if (fresh.empty())
        return;
    const Nvml nvml;
    for (const CardLinks& card : probeLinks(nvml, fresh))
        m_ownJournal.add(card);
    m_driver = nvml.driverVersion();
    writeRun(m_run);
}

void Gathering::save(const Run& ended, const std::string& path, Overwrite overwrite)
{
    m_isEnding = true;
    m_sensors.finish();
    if (m_sampler)
        m_sampler->finish();
    noteLimits();
    if (m_readFailure)
        std::rethrow_exception(m_readFailure);
    for (const std::string& limit : m_hostLimits)
        m_listener.noticed(limit);
    while (m_journals->read() > 0)
        noteCards();
    writeRun(ended);
    if (m_watch) {
        buildLatest(described(ended), path, overwrite, m_listener.saving);
        return;
    }
    while (m_journals->read() > 0) {
    }
    m_journals->finish();
    finish(*m_builder, path, overwrite, m_listener.saving);
}

void Gathering::saveLatest(const Trigger& trigger, const std::string& path)
{
    Run run = described(m_run);
    run.trigger = trigger;
    run.ending = Ending::RanOn;
    run.endUnixNs = unixNow();
    buildLatest(std::move(run), path, Overwrite::No, {});
}

void Gathering::buildLatest(Run run, const std::string& path, Overwrite overwrite, const Progress& progress) const
{
    // A slow step is told of a little after its end, and may be nearly as long as what is kept.
    const Time from = run.endUnixNs - m_settings.keep - (run.trigger.took > 0 ? journalsLag : 0);
    TraceBuilder builder(folder());
    builder.ignoreBefore(from);
    JournalFolder journals(folder(), builder);
    journals.readWhatIsThere();
    if (run.ending == Ending::RanOn)
        journals.leaveUnfinished();
    else
        journals.finish();
    run.window.delay = std::max<Time>(from - run.originUnixNs, 0);
    builder.catalog().run = std::move(run);
    finish(builder, path, overwrite, progress);
}

void Gathering::finish(TraceBuilder& builder, const std::string& path, Overwrite overwrite,
                       const Progress& progress) const
{
    resolveStacks(builder.dictionary());
    explainIfEmpty(builder.catalog(), m_options.switches.children, !m_probedCards.empty());
    if (m_probedCards.empty() && builder.catalog().devices.empty() && builder.catalog().run.ending == Ending::RanOn &&
        builder.catalog().run.trigger != Trigger())
        m_listener.noticed("the program has not used a GPU yet, so this trace has no GPU work");
    OutputFile output(path, overwrite);
    if (progress)
        progress(0);
    builder.finish(output.file(), allPasses(), progress);
    output.publish();
}

} // namespace warpline
