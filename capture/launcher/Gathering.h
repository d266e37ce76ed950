#pragma once

#include "capture/launcher/Recording.h"
#include "capture/launcher/SensorWatch.h"
#include "capture/sampler/HostSampler.h"
#include "core/analysis/steps/LoopWatch.h"
#include "core/journal/JournalFolder.h"
#include "core/store/TraceBuilder.h"

namespace warpline {

/// The launcher's part in one folder of journals: it adds samples, readings and the run to them, reads them as they
/// grow, and saves them as a trace. If only the latest stretch is kept, it removes the rest, and watches the steps.
class Gathering {
public:
    /// `run` must last, and may change. `window` takes the place of its own.
    Gathering(const RecordOptions& options, const RecordListener& listener, CaptureSettings settings, const Run& run,
              CaptureWindow window, Trigger trigger = {});

    /// `ignored` is a child of ours that is no part of the program.
    void startSampling(int target, int ignored);
    /// Returns whether it has caught up. A failure is kept for save(), as the target must be seen through to its end.
    bool poll();
    /// A slow step or a hang since the last call.
    std::optional<Trigger> takeAlarm() { return std::exchange(m_alarm, std::nullopt); }

    bool hasCudaProcess() const { return m_sink->catalog().cudaProcessCount() > 0; }
    std::vector<Process> unfinishedProcesses() const { return m_journals->unfinishedProcesses(); }
    /// Before its duration is over. The collectors must be told too.
    void closeNow();
    /// Its time is over, and the collectors have closed their journals or should have.
    bool isOver() const;
    const std::string& folder() const { return m_settings.journalFolder; }

    /// Ends it. `ended` is the run with its ending.
    void save(const Run& ended, const std::string& path, Overwrite overwrite);
    /// Of what is kept, while it goes on.
    void saveLatest(const Trigger& trigger, const std::string& path);

private:
    void startReading();
    Run described(Run run) const;
    void writeRun(const Run& run);
    void noteLimits();
    void noteCards();
    void watchSteps();
    void buildLatest(Run run, const std::string& path, Overwrite overwrite, const Progress& progress) const;
    void finish(TraceBuilder& builder, const std::string& path, Overwrite overwrite, const Progress& progress) const;

    const RecordOptions& m_options;
    const RecordListener& m_listener;
    CaptureSettings m_settings;
    const Run& m_run;
    CaptureWindow m_window;
    Trigger m_trigger;
    std::unique_ptr<TraceBuilder> m_builder; ///< There is either this or the next.
    std::unique_ptr<LoopWatch> m_watch;
    EventSink* m_sink = nullptr;
    std::unique_ptr<JournalFolder> m_journals;
    Time m_readingSince = 0;
    JournalWriter m_ownJournal;
    std::exception_ptr m_readFailure;
    std::string m_lastComplaint;
    std::optional<HostSampler> m_sampler;
    SensorWatch m_sensors{m_settings};
    std::vector<std::string> m_hostLimits;
    std::string m_driver;
    std::set<std::string> m_probedCards;
    bool m_isEnding = false;
    std::optional<Trigger> m_alarm;
};

} // namespace warpline
