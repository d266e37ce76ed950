#pragma once

#include "capture/launcher/Gathering.h"
#include "core/protocol/Triggering.h"

#include <deque>

namespace warpline {

/// Hears the triggers of a run that is armed or keeps only its latest stretch, and saves a trace for each.
class Triggers {
public:
    /// `settings` and `run` must last.
    Triggers(const RecordOptions& options, const RecordListener& listener, const CaptureSettings& settings,
             const Run& run);

    /// `whole` is of the run's own folder. The other two are as for Gathering::startSampling().
    /// Returns whether it has caught up.
    bool poll(Gathering& whole, int target, int ignored);
    /// In place of that, while the program is being stopped.
    void readPart() const;
    /// Of the part that is being recorded.
    std::vector<Process> unfinishedProcesses() const;
    /// The program has ended: saves the part that was being recorded, and answers those who wait with `lastTrace` if
    /// there is one.
    void finish(const std::string& lastTrace);
    bool hasSavedAny() const { return m_hasSaved; }
    /// Journals that could not be saved as a trace are still in the run's folder.
    bool hasUnsaved() const { return m_hasUnsaved; }

private:
    struct Wish {
        Trigger trigger;
        Time heardAt = 0;
        std::vector<TriggerCall> calls;
    };

    void listen(Gathering& whole);
    void add(const Trigger& trigger, std::optional<TriggerCall> call = {});
    Time durationOf(const Wish& wish) const;
    void heedInterruptions();
    bool wasFileTouched();
    bool isWorthSaving(const Trigger& alarm);
    void beginPart(int target, int ignored);
    void savePart(const Run& ended);
    /// Runs `save` with a new name, and tells all who wait how that went.
    bool fulfil(const std::function<void(const std::string& path)>& save);
    void refuse(const std::string& cause);

    const RecordOptions& m_options;
    const RecordListener& m_listener;
    const RecordListener m_quiet{.noticed = m_listener.noticed}; ///< For a part, whose saving does not end the run.
    const CaptureSettings& m_settings;
    const Run& m_run;
    TriggerListener m_socket;
    std::optional<Time> m_fileChangedAt;
    std::deque<Wish> m_wishes; ///< The first may be under way.
    std::uint32_t m_parts = 0;
    std::unique_ptr<Gathering> m_part;
    std::vector<Trigger> m_alarms; ///< Those that were saved.
    bool m_hasSaved = false;
    bool m_hasUnsaved = false;
};

} // namespace warpline
