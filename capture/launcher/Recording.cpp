#include "capture/launcher/Recording.h"

#include "capture/launcher/Diagnosis.h"
#include "capture/launcher/GroupWitness.h"
#include "capture/launcher/LibrarySearch.h"
#include "capture/launcher/ProcessTree.h"
#include "capture/launcher/Triggers.h"
#include "core/base/Units.h"
#include "core/model/FileStamps.h"
#include "core/present/Summary.h"
#include "core/protocol/Installation.h"
#include "core/protocol/RecordProtocol.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace warpline {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto pollPeriod = 100ms;
/// A collector needs up to a timer period to see the request, and then waits a second at most for queued work.
constexpr auto closingGrace = 2s;
/// Between SIGTERM and SIGKILL.
constexpr auto terminationGrace = 3s;

/// Checks that the trace can be written, and makes the folder for the journals.
std::string preparePartsFolder(const RecordOptions& options)
{
    checkOutputOf(options);
    std::error_code error;
    if (!options.triggerFile.empty() && !fs::is_directory(folderOf(options.triggerFile), error))
        throw Error(fmt::format("the trigger file {} is in no folder that exists", options.triggerFile));
    if (const fs::file_status file = fs::symlink_status(options.triggerFile, error);
        fs::exists(file) && !fs::is_regular_file(file))
        throw Error(fmt::format("the trigger file {} is a {}, and must be an ordinary file", options.triggerFile,
                                fs::is_symlink(file) ? "link" : "folder or device"));
    const std::string folder = fs::absolute(partsFolderOf(options.output));
    if (fs::create_directory(folder, error))
        return folder;
    if (error)
        throw Error(fmt::format("cannot create {}: {}", folder, error.message()));
    // Not even -f replaces it: it may belong to a run that is still going.
    throw Error(fmt::format("{} holds another run, still going or never finished; open it like a trace, delete it, or "
                            "choose another name, such as one with %p for each rank",
                            partsFolderOf(options.output)));
}

/// One run, from the start of the target to the saved trace.
class Recording {
public:
    Recording(const RecordOptions& options, const RecordListener& listener, const std::string& partsFolder)
        : m_options(options), m_listener(listener), m_settings{.journalFolder = partsFolder}
    {
    }

    void start()
    {
        TargetSpec spec = restrictedTarget(m_options);
        std::error_code ignored;
        m_run = {.command = spec.command,
                 .folder = fs::weakly_canonical(fs::current_path(ignored) / spec.folder, ignored),
                 .environment = spec.environment,
                 .recorder = fmt::format("Warpline {}", version()),
                 .originUnixNs = unixNow(),
                 .gate = m_options.gate,
                 .window = m_options.window};
        m_run.hostInterval = m_options.switches.hostSamples ? m_options.hostInterval : 0;
        completeSettings();
        m_whole = std::make_unique<Gathering>(m_options, m_listener, m_settings, m_run, m_options.window);
        if (m_settings.isArmed || m_settings.keep > 0)
            m_triggers = std::make_unique<Triggers>(m_options, m_listener, m_settings, m_run);

        if (!spec.folder.empty())
            spec.environment.push_back("PWD=" + m_run.folder);
        if (isInstalled(Part::Collector))
            std::ranges::move(collectorEnvironment(), std::back_inserter(spec.environment));
        m_target.emplace(spec, m_signals);
        if (!m_settings.isArmed)
            m_whole->startSampling(m_target->pid(), m_witness.pid());
        noteFiles(spec);
        startTimerIfDue();
        m_listener.started(m_target->pid());
    }

    /// Nothing if the duration is over while the target runs on. It may then be saved, and outlasted.
    std::optional<TargetEnd> watch()
    {
        for (bool caughtUp = true;;) {
            if (const std::optional<SignalQueue::Signal> signal = m_signals.wait(caughtUp ? pollPeriod : 0ms))
                handle(*signal);
            const std::optional<int> status = m_target->poll();
            OrphanAdoption::reapAllBut(status ? 0 : m_target->pid());
            caughtUp = !m_isReading || m_whole->poll();
            if (m_triggers && m_stage == Stage::Running && !m_leaveBy)
                caughtUp = m_triggers->poll(*m_whole, m_target->pid(), m_witness.pid()) && caughtUp;
            else if (m_triggers)
                m_triggers->readPart();
            startTimerIfDue();
            if (m_timeLimit && Clock::now() >= *m_timeLimit)
                beginStop(Ending::TimeLimit);
            advanceStop();
            if (status && caughtUp && !mustWaitForOthers())
                return noteEnding(*status);
            if (caughtUp && m_isReading && m_stage == Stage::Running && m_whole->isOver()) {
                m_run.ending = Ending::RanOn;
                m_run.endUnixNs = unixNow();
                m_isReading = false;
                return std::nullopt;
            }
        }
    }

    /// Sees the program to its end once the recording is over, and tells how that came.
    TargetEnd outlast()
    {
        m_run.ending = Ending::Unknown;
        const TargetEnd end = watch().value();
        m_listener.noticed("the program " + describeEnding(m_run));
        return end;
    }

    void save()
    {
        if (!m_settings.isArmed)
            m_whole->save(m_run, m_options.output, m_options.overwrite);
        if (m_triggers)
            m_triggers->finish(m_settings.isArmed ? "" : m_options.output);
        if (m_triggers && m_triggers->hasUnsaved())
            throw Error("not every part that was triggered could be saved");
        if (m_settings.isArmed)
            m_listener.noticed("the program " + describeEnding(m_run) +
                               (m_triggers->hasSavedAny() ? "" : "; no trigger came, so there is no trace"));
    }

private:
    enum class Stage { Running, Closing, Terminating, Killing };

    /// What analysing a kernel later must know to run the program again.
    void noteFiles(const TargetSpec& spec)
    {
        if (!spec.input.empty() && stampOf(spec.input))
            m_run.input = fs::absolute(spec.input).lexically_normal();
        std::vector<fs::path> paths{m_target->program()};
        for (const std::string& word : std::span(spec.command).subspan(1)) {
            if (word.ends_with(".py") || word.ends_with(".sh") || word.ends_with(".jl"))
                paths.push_back(fs::path(m_run.folder) / word);
        }
        for (const fs::path& path : paths) {
            if (const std::optional<FileStamp> stamp = stampOf(path.lexically_normal()))
                m_run.programs.push_back(*stamp);
        }
    }

    void startTimerIfDue()
    {
        if (m_options.timeLimit && !m_timeLimit && (!m_options.isTimedFromCuda || m_whole->hasCudaProcess()))
            m_timeLimit = Clock::now() + *m_options.timeLimit;
    }

    void completeSettings()
    {
        m_settings.snapshotInterval = m_run.hostInterval > 0 ? HostSampler::snapshotIntervalFor(m_run.hostInterval) : 0;
        m_settings.switches = m_options.switches;
        m_settings.gate = m_options.gate;
        m_settings.sampleInterval = m_options.sampleInterval;
        const CaptureWindow& window = m_options.window;
        m_settings.opensAt = window.delay > 0 ? m_run.originUnixNs + window.delay : 0;
        m_settings.isArmed = m_options.isArmed;
        m_settings.keep = window.keep;
        m_settings.closesAt =
            window.duration > 0 && !m_options.isArmed ? m_run.originUnixNs + window.delay + window.duration : timeLimit;
        m_settings.nvtxRange = window.nvtxRange;
    }

    std::vector<std::string> collectorEnvironment()
    {
        m_settings.cuptiPath = fallbacksFor(m_options.target);
        std::vector<std::string> environment = m_settings.toEnvironment();
        environment.push_back("CUDA_INJECTION64_PATH=" + pathOf(Part::Collector));
        if (m_options.switches.nvtx)
            environment.push_back("NVTX_INJECTION64_PATH=" + pathOf(Part::Collector));
        // The user's own tool for OpenACC goes on working. OpenMP takes only one.
        if (const std::string others = variableFor(m_options.target.environment, "ACC_PROFLIB").value_or("");
            m_options.switches.openAcc)
            environment.push_back("ACC_PROFLIB=" + (others.empty() ? "" : others + ";") + pathOf(Part::Collector));
        if (m_options.switches.openMp)
            environment.push_back("OMP_TOOL_LIBRARIES=" + pathOf(Part::Collector));
        return environment;
    }

    void handle(const SignalQueue::Signal& signal)
    {
        if (signal.number == SIGCHLD || signal.number == SIGPIPE || signal.number == SIGXFSZ)
            return;
        if (signal.number == stopSignal() && m_stage != Stage::Running)
            enter(Stage::Killing, 0s);
        else if (signal.number == stopSignal())
            beginStop(Ending::Stopped);
        else
            passOn(signal);
    }

    void passOn(const SignalQueue::Signal& signal)
    {
        m_sawCtrlC = m_sawCtrlC || (signal.number == SIGINT && signal.isFromTerminal);
        m_wasInterrupted =
            m_wasInterrupted || signal.number == SIGINT || signal.number == SIGTERM || signal.number == SIGHUP;
        const bool wentToGroup = m_witness.alsoGot(signal.number) || signal.isFromTerminal;
        if (m_target->poll())
            m_leaveOthers = true;
        else if (!wentToGroup || ::getpgid(m_target->pid()) != ::getpgrp())
            m_target->send(signal.number);
    }

    /// The target and all that it has started.
    std::vector<int> family() const
    {
        std::vector<int> pids = descendants();
        std::erase(pids, m_witness.pid());
        return pids;
    }

    void beginStop(Ending why)
    {
        const bool endedByItself = m_target->poll() && !m_waitingSince;
        if (m_stage != Stage::Running || endedByItself)
            return;
        m_run.ending = why;
        askCollectorsToClose();
        enter(Stage::Closing, closingGrace);
    }

    void askCollectorsToClose() const { std::ofstream(m_settings.stopFile()).flush(); }

    void enter(Stage stage, Clock::duration lasting)
    {
        m_stage = stage;
        m_stageEnd = Clock::now() + lasting;
        if (stage == Stage::Closing)
            return;
        for (const int pid : family())
            ::kill(pid, stage == Stage::Killing ? SIGKILL : SIGTERM);
    }

    void advanceStop()
    {
        const bool isOver = Clock::now() >= m_stageEnd;
        if (m_stage == Stage::Closing &&
            (isOver || std::ranges::none_of(family(), [&](int pid) { return isRecording(pid); })))
            enter(Stage::Terminating, terminationGrace);
        else if ((m_stage == Stage::Terminating && isOver) || m_stage == Stage::Killing)
            enter(Stage::Killing, 0s); // Again and again, since a fork can slip past one round.
    }

    std::vector<Process> unfinishedProcesses() const
    {
        return m_settings.isArmed ? m_triggers->unfinishedProcesses() : m_whole->unfinishedProcesses();
    }

    bool isRecording(int pid) const
    {
        return m_isReading && std::ranges::any_of(unfinishedProcesses(), [&](const Process& process) {
                   return static_cast<int>(process.pid) == pid && process.host == hostName();
               });
    }

    /// The target has ended; a script may have left the real work running in the background. A daemon, which has a
    /// session of its own, is waited for only if it uses CUDA.
    bool mustWaitForOthers()
    {
        if (m_stage != Stage::Running)
            return m_stage != Stage::Killing && !family().empty();
        const auto others =
            std::ranges::count_if(family(), [&](int pid) { return ::getsid(pid) == ::getsid(0) || isRecording(pid); });
        if (others == 0)
            return false;
        if (!m_waitingSince)
            m_waitingSince = Clock::now();
        if (Clock::now() - *m_waitingSince > 1s && !std::exchange(m_saidWaiting, true)) {
            m_listener.noticed(
                fmt::format("the program has ended, but left {} running; waiting (Ctrl+C saves the trace now)",
                            formatCount(static_cast<std::uint64_t>(others), "process", "processes")));
        }
        if (m_leaveOthers && !m_leaveBy) {
            askCollectorsToClose();
            m_leaveBy = Clock::now() + closingGrace;
        }
        return !m_leaveBy || (m_isReading && Clock::now() < *m_leaveBy && !unfinishedProcesses().empty());
    }

    TargetEnd noteEnding(int waitStatus)
    {
        const bool wasKilled = WIFSIGNALED(waitStatus);
        const int number = wasKilled ? WTERMSIG(waitStatus) : WEXITSTATUS(waitStatus);
        m_run.endUnixNs = unixNow();
        if (m_run.ending == Ending::Unknown) {
            m_run.ending = wasKilled ? Ending::Signalled : Ending::Exited;
            m_run.status = static_cast<std::uint32_t>(number);
        }
        const bool wasInterrupted = m_wasInterrupted || m_run.ending == Ending::Stopped;
        return {wasKilled ? signalStatusBase + number : number, wasKilled && number == SIGINT && m_sawCtrlC,
                !wasInterrupted && m_run.ending != Ending::Signalled, wasInterrupted};
    }

    const RecordOptions& m_options;
    const RecordListener& m_listener;
    CaptureSettings m_settings;
    SignalQueue m_signals;
    GroupWitness m_witness;
    OrphanAdoption m_adoption;
    Run m_run;
    std::optional<Target> m_target;
    std::unique_ptr<Gathering> m_whole;
    std::unique_ptr<Triggers> m_triggers;

    std::optional<Clock::time_point> m_timeLimit;
    bool m_isReading = true;
    Stage m_stage = Stage::Running;
    Clock::time_point m_stageEnd;
    std::optional<Clock::time_point> m_waitingSince;
    bool m_sawCtrlC = false;
    bool m_wasInterrupted = false;
    bool m_saidWaiting = false;
    bool m_leaveOthers = false;
    std::optional<Clock::time_point> m_leaveBy;
};

} // namespace

void checkOutputOf(const RecordOptions& options)
{
    // Out of habit from compilers people write `-o app -- ./app`, and then add the -f that they are told to.
    std::error_code error;
    for (const std::string& word : options.target.command) {
        if (fs::equivalent(options.output, fs::path(options.target.folder) / word, error))
            throw Error(fmt::format(
                "-o names the trace to write, but {} is part of the command; choose another name, such as run.wlt",
                options.output));
    }
    // An armed run writes only traces that are numbered after it.
    OutputFile::check(options.output, options.isArmed ? Overwrite::Yes : options.overwrite);
}

TargetSpec restrictedTarget(const RecordOptions& options)
{
    TargetSpec spec = options.target;
    if (options.gpu)
        spec.environment.push_back("CUDA_VISIBLE_DEVICES=" +
                                   restrictToGpu(variableFor(spec.environment, "CUDA_VISIBLE_DEVICES"), *options.gpu));
    return spec;
}

TargetEnd record(const RecordOptions& options, const RecordListener& listener)
{
    const std::string partsFolder = preparePartsFolder(options);
    std::optional<Recording> recording;
    const auto discardParts = [&] {
        recording.reset(); // NFS cannot remove a folder while files in it are open.
        std::error_code ignored;
        fs::remove_all(partsFolder, ignored);
    };
    try {
        recording.emplace(options, listener, partsFolder).start();
    } catch (const std::exception&) {
        discardParts();
        throw;
    }
    std::optional<TargetEnd> end = recording->watch();
    try {
        recording->save();
    } catch (const std::exception& error) {
        std::string message = error.what();
        if (std::error_code ignored; fs::exists(partsFolder, ignored))
            message +=
                fmt::format(". The recording is kept in {}, which opens like a trace", partsFolderOf(options.output));
        if (!end)
            recording->outlast();
        throw Error(message);
    }
    if (!end) {
        std::error_code ignored;
        fs::remove_all(partsFolder, ignored);
        listener.saved(true);
        end = recording->outlast();
        discardParts();
        return *end;
    }
    discardParts();
    if (!options.isArmed)
        listener.saved(false);
    return *end;
}

} // namespace warpline
