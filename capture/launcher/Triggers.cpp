#include "capture/launcher/Triggers.h"

#include "core/protocol/TraceNames.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace warpline {
namespace {

constexpr Time usualPartLength = 5 * second;
/// What happened just before a trigger has reached the journals by then.
constexpr Time savingDelay = 300 * millisecond;
/// So that a job of days cannot fill the disk by itself.
constexpr std::size_t mostAlarms = 20;

/// Opening a file has NFS ask its server, which stat() does not.
std::optional<struct stat> statusOfTriggerFile(const std::string& path)
{
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    return file && ::fstat(file.get(), &status) == 0 ? std::optional(status) : std::nullopt;
}

Time changeOf(const struct stat& status)
{
    return (status.st_mtim.tv_sec * second) + status.st_mtim.tv_nsec;
}

} // namespace

Triggers::Triggers(const RecordOptions& options, const RecordListener& listener, const CaptureSettings& settings,
                   const Run& run)
    : m_options(options), m_listener(listener), m_settings(settings), m_run(run)
{
    if (const std::optional<struct stat> status = statusOfTriggerFile(options.triggerFile))
        m_fileChangedAt = changeOf(*status);
}

bool Triggers::wasFileTouched()
{
    const std::optional<struct stat> status = statusOfTriggerFile(m_options.triggerFile);
    if (!status || std::exchange(m_fileChangedAt, changeOf(*status)) == changeOf(*status))
        return false;
    // A group with the user's own number is that user's alone.
    const bool othersMayWrite =
        (status->st_mode & S_IWOTH) != 0 || ((status->st_mode & S_IWGRP) != 0 && status->st_gid != ::geteuid());
    if (status->st_uid == ::geteuid() && !othersMayWrite)
        return true;
    m_listener.noticed(
        fmt::format("{} is no trigger, since {}", m_options.triggerFile,
                    status->st_uid != ::geteuid() ? "it is another user's" : "others may write to it; use chmod go-w"));
    return false;
}

/// A slow step that is like one before, such as each checkpoint, is saved once.
bool Triggers::isWorthSaving(const Trigger& alarm)
{
    const auto isLike = [&](const Trigger& each) {
        return alarm.cause == Trigger::Cause::SlowStep && each.cause == alarm.cause &&
               std::abs(alarm.took - each.took) < each.took / 4;
    };
    if ((alarm.cause == Trigger::Cause::SlowStep && m_options.slowStep == 0) || m_alarms.size() == mostAlarms ||
        std::ranges::any_of(m_alarms, isLike))
        return false;
    m_alarms.push_back(alarm);
    if (m_alarms.size() == mostAlarms)
        m_listener.noticed(
            fmt::format("after this one, {} slow steps and hangs are saved; only triggers save more", mostAlarms));
    return true;
}

/// Those that come while a part is being recorded share the next.
void Triggers::add(const Trigger& trigger, std::optional<TriggerCall> call)
{
    if (m_wishes.size() < (m_part ? 2U : 1U))
        m_wishes.push_back({trigger, unixNow()});
    Wish& wish = m_wishes.back();
    if (trigger.took > wish.trigger.took || (wish.trigger.cause == Trigger::Cause::Asked && !call))
        wish.trigger = trigger;
    if (call && m_part)
        call->tell("waiting for the end of the recording that an earlier trigger began");
    if (call)
        wish.calls.push_back(std::move(*call));
}

Time Triggers::durationOf(const Wish& wish) const
{
    const Time usual = m_options.window.duration > 0 ? m_options.window.duration : usualPartLength;
    Time longest = wish.trigger.cause == Trigger::Cause::Asked ? 0 : usual;
    for (const TriggerCall& call : wish.calls)
        longest = std::max(longest, call.duration() > 0 ? call.duration() : usual);
    return longest;
}

/// A caller that is interrupted ends the part that is being recorded for it, or withdraws its wish for the next.
void Triggers::heedInterruptions()
try {
    if (std::ranges::any_of(m_wishes.front().calls, &TriggerCall::takeInterruption)) {
        m_settings.announce({m_parts, unixNow()});
        m_part->closeNow();
    }
    if (m_wishes.size() < 2)
        return;
    std::erase_if(m_wishes.back().calls, [](const TriggerCall& call) {
        const bool isWithdrawn = call.takeInterruption();
        if (isWithdrawn)
            call.refuse("the trigger is withdrawn");
        return isWithdrawn;
    });
    if (m_wishes.back().calls.empty() && m_wishes.back().trigger.cause == Trigger::Cause::Asked)
        m_wishes.pop_back();
} catch (const Error& error) {
    m_listener.noticed(std::string("the recording could not be ended early: ") + error.what());
}

void Triggers::listen(Gathering& whole)
{
    if (std::optional<TriggerCall> call = m_socket.poll()) {
        if (call->duration() > 0 && !m_settings.isArmed)
            call->refuse("this run saves the stretch that --keep holds, so --duration does not apply");
        else
            add({Trigger::Cause::Asked}, std::move(call));
    }
    if (!m_options.triggerFile.empty() && wasFileTouched())
        add({Trigger::Cause::File});
    if (const std::optional<Trigger> alarm = whole.takeAlarm(); alarm && isWorthSaving(*alarm))
        add(*alarm);
}

bool Triggers::poll(Gathering& whole, int target, int ignored)
{
    listen(whole);
    if (m_part) {
        heedInterruptions();
        const bool hasCaughtUp = m_part->poll();
        if (hasCaughtUp && m_part->isOver()) {
            Run ended = m_run;
            ended.ending = Ending::RanOn;
            ended.endUnixNs = unixNow();
            savePart(ended);
        }
        return hasCaughtUp;
    }
    if (m_wishes.empty())
        return true;
    if (m_settings.isArmed)
        beginPart(target, ignored);
    else if (const Wish& wish = m_wishes.front(); wish.trigger.took > 0 || unixNow() - wish.heardAt >= savingDelay)
        fulfil([&](const std::string& path) { whole.saveLatest(wish.trigger, path); });
    return true;
}

void Triggers::beginPart(int target, int ignored)
try {
    const Wish& wish = m_wishes.front();
    const Time now = unixNow();
    const Time duration = durationOf(wish);
    const TriggeredPart part{++m_parts, now + duration};
    CaptureSettings settings = m_settings;
    settings.journalFolder = m_settings.folderFor(part);
    settings.closesAt = part.closesAt;
    std::filesystem::create_directory(settings.journalFolder);
    m_part = std::make_unique<Gathering>(m_options, m_quiet, settings, m_run,
                                         CaptureWindow{now - m_run.originUnixNs, duration}, wish.trigger);
    m_settings.announce(part);
    m_part->startSampling(target, ignored);
    m_listener.triggered(duration);
} catch (const std::exception& error) {
    m_part.reset();
    refuse(error.what());
}

void Triggers::savePart(const Run& ended)
{
    const std::string folder = m_part->folder();
    const bool isSaved = fulfil([&](const std::string& path) { m_part->save(ended, path, Overwrite::No); });
    m_part.reset(); // NFS cannot remove a folder while files in it are open.
    m_hasUnsaved = m_hasUnsaved || !isSaved;
    if (std::error_code ignored; isSaved)
        std::filesystem::remove_all(folder, ignored);
    else
        m_listener.noticed("the part is kept in " + folder + ", which opens like a trace");
}

bool Triggers::fulfil(const std::function<void(const std::string& path)>& save)
try {
    const std::filesystem::path output = m_options.output;
    const std::string path =
        nextNumberedTrace(folderOf(output), output.extension() == ".wlt" ? output.stem() : output.filename());
    save(path);
    m_hasSaved = true;
    const Wish wish = std::move(m_wishes.front());
    m_wishes.pop_front();
    for (const TriggerCall& call : wish.calls)
        call.answer(std::filesystem::absolute(path));
    m_listener.savedPart(path, wish.trigger);
    return true;
} catch (const std::exception& error) {
    refuse(error.what());
    return false;
}

void Triggers::refuse(const std::string& cause)
{
    m_listener.noticed("a trigger gave no trace: " + cause);
    for (const TriggerCall& call : m_wishes.front().calls)
        call.refuse(cause);
    m_wishes.pop_front();
}

void Triggers::readPart() const
{
    if (m_part)
        m_part->poll();
}

std::vector<Process> Triggers::unfinishedProcesses() const
{
    return m_part ? m_part->unfinishedProcesses() : std::vector<Process>();
}

void Triggers::finish(const std::string& lastTrace)
{
    if (m_part)
        savePart(m_run);
    for (const Wish& wish : m_wishes) {
        for (const TriggerCall& call : wish.calls)
            lastTrace.empty() ? call.refuse("the program has ended")
                              : call.answer(std::filesystem::absolute(lastTrace));
    }
}

} // namespace warpline
