#include "capture/launcher/Sweeping.h"

#include "capture/launcher/Analyzing.h"
#include "capture/launcher/WorkFolder.h"
#include "core/analysis/bandwidth/SweepRuns.h"
#include "core/base/CommandLine.h"
#include "core/base/Sizes.h"
#include "core/derive/Passes.h"
#include "core/import/OpenTrace.h"
#include "core/present/Summary.h"
#include "core/protocol/Installation.h"
#include "core/store/TraceBuilder.h"

#include <fmt/format.h>

#include <filesystem>

namespace warpline {
namespace {

constexpr CaptureSwitches kernelsAndLaunches{
    .nvtx = false, .allocations = false, .callSites = false, .hostSamples = false, .sensors = false};

class Sweeping {
public:
    Sweeping(const SweepOptions& options, const SweepListener& listener)
        : m_options(options),
          m_listener(listener),
          m_overwrite(options.run.overwrite),
          m_usesCounters(options.formulas.empty()),
          m_runsPerSize(static_cast<int>(options.repeats) + (m_usesCounters ? 1 : 0)),
          m_input(options.run.target.input)
    {
        const TargetSpec target = restrictedTarget(options.run);
        std::error_code ignored;
        m_run = {.command = target.command,
                 .folder = std::filesystem::weakly_canonical(std::filesystem::current_path() / target.folder, ignored),
                 .environment = target.environment,
                 .recorder = fmt::format("Warpline {}", version()),
                 .originUnixNs = unixNow()};
        m_end.sweep = {.title = options.title, .plannedSteps = static_cast<std::uint32_t>(options.sizes.size())};
    }

    SweepEnd perform()
    {
        for (const std::uint64_t size : m_options.sizes) {
            if (mustStop())
                break;
            measure(m_end.sweep.steps.emplace_back(SweepStep{size, StepOutcome::Unfinished}));
        }
        if (!m_end.wasInterrupted) {
            for (const std::string& sentence : m_options.formulas.unusedIn(m_end.sweep))
                warn(sentence);
        }
        save();
        return m_end;
    }

private:
    bool mustStop()
    {
        while (const std::optional<SignalQueue::Signal> signal = m_signals.wait({})) {
            m_end.wasInterrupted = m_end.wasInterrupted || signal->asksToStop();
            m_end.byCtrlC = m_end.byCtrlC || (signal->number == SIGINT && signal->isFromTerminal);
        }
        return m_end.wasInterrupted;
    }

    void measure(SweepStep& step)
    {
        for (unsigned repeat = 1; step.outcome == StepOutcome::Unfinished && !mustStop(); ++repeat) {
            const WorkFolder folder(m_options.run.output);
            const RecordOptions run = optionsAt(step.size, folder.path);
            announce(step, repeat, fmt::format("run {} of {}", repeat, m_options.repeats));
            const std::shared_ptr<const Trace> trace = timeOnce(step, run);
            if (trace && repeat == m_options.repeats) {
                step.outcome = StepOutcome::Done;
                if (m_usesCounters && !step.kernels.empty() && !mustStop())
                    countBytes(step, *trace, run);
            }
            save();
            m_listener.saved(step, step.outcome != StepOutcome::Unfinished);
        }
    }

    RecordOptions optionsAt(std::uint64_t size, const std::string& folder) const
    {
        RecordOptions run = m_options.run;
        run.output = folder + "/run.wlt";
        run.switches = kernelsAndLaunches;
        run.target.output = folder + "/output";
        for (std::vector<std::string>* words : {&run.target.command, &run.target.environment}) {
            for (std::string& word : *words)
                word = withSize(word, size);
        }
        return run;
    }

    void announce(const SweepStep& step, unsigned run, const std::string& doing) const
    {
        m_listener.began((static_cast<int>(m_end.sweep.steps.size() - 1) * m_runsPerSize) + static_cast<int>(run),
                         static_cast<int>(m_options.sizes.size()) * m_runsPerSize,
                         fmt::format("size {}, {}", shortSize(step.size), doing));
    }

    /// The run's trace, if it ended well.
    std::shared_ptr<const Trace> timeOnce(SweepStep& step, RecordOptions run)
    {
        run.target.input = m_input.forNextRun();
        TargetEnd end;
        try {
            end = record(run, {.started = m_listener.started, .noticed = m_listener.warned});
        } catch (const LaunchError& error) {
            // There may be a program for each size.
            if (run.target.command.front() == m_options.run.target.command.front())
                throw;
            fail(step, StepOutcome::Failed, sentenceOf(error.what()));
            return nullptr;
        }
        m_end.wasInterrupted = end.wasInterrupted;
        m_end.byCtrlC = end.byCtrlC;
        if (end.wasInterrupted)
            return nullptr;
        std::shared_ptr<const Trace> trace = openTrace(run.output);
        if (const Run& ending = trace->catalog().run; ending.ending != Ending::Exited || ending.status != 0) {
            fail(step, ending.ending == Ending::TimeLimit ? StepOutcome::TimedOut : StepOutcome::Failed,
                 howItEnded(ending, run.target.output));
            return nullptr;
        }
        for (const std::string& warning : summarize(*trace).warnings)
            warn(warning);
        addRun(m_end.sweep, step, *trace);
        m_options.formulas.applyTo(step);
        return trace;
    }

    static void fail(SweepStep& step, StepOutcome outcome, std::string problem)
    {
        step.outcome = outcome;
        step.problem = std::move(problem);
    }

    /// In a run of its own, as counters disturb the times.
    void countBytes(SweepStep& step, const Trace& trace, const RecordOptions& run)
    {
        constexpr std::string_view remedy = " A formula such as --bytes '12*n' needs no counters.";
        const std::vector<Event> launches = typicalLaunches(trace);
        if (!isInstalled(Part::Counters) || launches.empty()) {
            m_usesCounters = isInstalled(Part::Counters);
            warn(fmt::format("{}{}",
                             m_usesCounters ? "The bytes of kernels in graphs cannot be counted."
                                            : "This build of Warpline cannot use counters.",
                             remedy));
            return;
        }
        save();
        announce(step, m_options.repeats + 1, "counting bytes");
        const AnalysisEnd end =
            analyze(run.output, trace, launches, run, {.metrics = trafficMetrics(), .fillsPages = false}, m_input,
                    {.began = [&](ReplayStage, int, int, int pid) { m_listener.started(pid); },
                     .noticed = [&](const std::string& text) { step.problem = text; }});
        addCountedBytes(step, *openTrace(run.output));
        m_end.wasInterrupted = end.signal != 0;
        m_end.byCtrlC = end.signal == SIGINT;
        m_hasCounted = m_hasCounted || !end.measured.empty();
        m_usesCounters = m_hasCounted || !end.wasRefused;
        if (!m_usesCounters)
            warn(fmt::format("The sweep has no bytes. {}{}", end.failure, remedy));
        else if (!end.failure.empty())
            step.problem = end.failure;
    }

    void warn(const std::string& sentence)
    {
        if (std::ranges::count(m_warnings, sentence) == 0)
            m_listener.warned(m_warnings.emplace_back(sentence));
    }

    void save()
    {
        OutputFile output(m_options.run.output, std::exchange(m_overwrite, Overwrite::Yes));
        TraceBuilder builder(folderOf(m_options.run.output));
        builder.catalog() = {.run = m_run, .warnings = m_warnings, .sweeps = {m_end.sweep}};
        builder.finish(output.file(), allPasses());
        output.publish();
    }

    const SweepOptions& m_options;
    const SweepListener& m_listener;
    SignalQueue m_signals;
    Overwrite m_overwrite;
    bool m_usesCounters;
    bool m_hasCounted = false;
    int m_runsPerSize;
    SharedInput m_input;
    Run m_run;
    std::vector<std::string> m_warnings;
    SweepEnd m_end;
};

} // namespace

SweepEnd sweep(const SweepOptions& options, const SweepListener& listener)
{
    checkOutputOf(options.run);
    options.formulas.check(options.sizes);
    return Sweeping(options, listener).perform();
}

} // namespace warpline
