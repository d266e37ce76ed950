#include "core/import/JobParts.h"

#include "core/base/Parallel.h"
#include "core/import/Foreign.h"
#include "core/import/Import.h"
#include "core/import/Merging.h"
#include "core/journal/Chunk.h"
#include "core/journal/JournalFolder.h"

#include <sys/resource.h>

#include <cstring>
#include <filesystem>
#include <set>

namespace warpline {
namespace {

/// Logs and scripts lie beside the ranks, and so may the journals or the file that a trace was made from.
bool isRankIn(const std::filesystem::path& path)
{
    std::error_code ignored;
    if (path.filename().native().starts_with('.'))
        return false;
    if (std::filesystem::is_directory(path, ignored))
        return !journalsIn(path).empty() && !std::filesystem::exists(path.parent_path() / path.stem(), ignored);
    if (!std::filesystem::is_regular_file(path, ignored))
        return false;
    const File file = File::openToRead(path);
    std::filesystem::path converted = path.extension() == ".gz" ? path.parent_path() / path.stem() : path;
    return hasMagic(file, traceFormat) ||
           (!std::filesystem::exists(converted.replace_extension(".wlt"), ignored) && isForeignTrace(file));
}

std::vector<std::string> ranksIn(const std::string& folder)
{
    std::vector<std::string> files;
    std::error_code error;
    for (std::filesystem::directory_iterator each(folder, error), end; !error && each != end; each.increment(error)) {
        if (isRankIn(each->path()))
            files.push_back(each->path());
    }
    if (error)
        throw Error("cannot read the folder " + folder + ": " + error.message());
    if (files.empty())
        throw Error(folder + " is a folder with no journals or traces in it; name a trace, a run's .parts folder, or "
                             "the folder that has a file for each rank");
    std::ranges::sort(files, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
    return files;
}

/// Each without its folder, unless another then has the same name.
std::vector<std::string> shortestNamesOf(const std::vector<std::string>& paths)
{
    std::vector<std::string> names;
    std::map<std::string, int> uses;
    for (const std::string& path : paths)
        ++uses[names.emplace_back(std::filesystem::path(path).filename())];
    for (std::size_t index = 0; index < paths.size(); ++index)
        names[index] = uses[names[index]] > 1 ? paths[index] : names[index];
    return names;
}

/// Each stays open, and the usual limit is 1,024.
void allowOpenFiles(std::size_t count)
{
    const rlim_t wanted = (4 * count) + 256;
    if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = std::min(wanted, limit.rlim_max);
        ::setrlimit(RLIMIT_NOFILE, &limit);
    }
}

std::optional<Time> wallClockOf(const JobPart& part)
{
    const Time origin = part.trace->catalog().run.originUnixNs;
    return origin > 0 && origin <= timeLimit ? std::optional(origin) : std::nullopt;
}

/// 0 if none has a wall clock.
Time originOfJob(std::span<const JobPart> parts)
{
    return wallClockOf(parts.front()).value_or(parts.front().offset) - parts.front().offset;
}

void warnOfOddParts(std::span<const JobPart> parts, Catalog& merged)
{
    std::map<std::tuple<Time, Time, std::uint64_t, std::string>, std::string> earlier;
    for (const JobPart& part : parts) {
        const Trace& trace = *part.trace;
        if (trace.eventCount() == 0)
            continue;
        const auto [twin, isNew] = earlier.try_emplace({trace.catalog().run.originUnixNs, trace.range().end,
                                                        trace.eventCount(), trace.catalog().processes[0].rank},
                                                       part.name);
        if (!isNew)
            merged.warnings.push_back(part.name + " seems to hold the same run as " + twin->second +
                                      ", so its events count twice.");
        if (!wallClockOf(part) && parts.size() > 1)
            merged.warnings.push_back(part.name + " has no wall clock, so it is shown as starting with the others.");
    }
}

/// Where each rank's trace was saved by a trigger, the job has the worst one.
void adoptTrigger(Run& run, std::span<const JobPart> parts)
{
    const auto runOf = [](const JobPart& part) -> const Run& { return part.trace->catalog().run; };
    if (parts.empty() || std::ranges::any_of(parts, [&](const JobPart& part) {
            return runOf(part).trigger == Trigger() || runOf(part).ending != Ending::RanOn;
        }))
        return;
    run.trigger = runOf(*std::ranges::max_element(parts, {}, [&](const JobPart& part) {
                      return runOf(part).trigger.took;
                  })).trigger;
    run.ending = Ending::RanOn;
}

} // namespace

std::vector<std::string> filesOfJob(const std::vector<std::string>& paths)
{
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        if (std::error_code ignored; std::filesystem::is_directory(path, ignored) && journalsIn(path).empty())
            std::ranges::move(ranksIn(path), std::back_inserter(files));
        else
            files.push_back(path);
    }
    return files;
}

std::vector<JobPart> openJobParts(const std::vector<std::string>& files, const Progress& progress, Checking checking,
                                  const SweepHints& hints)
{
    const std::vector<std::string> names = shortestNamesOf(files);
    std::vector<JobPart> parts(files.size());
    allowOpenFiles(files.size());
    inParallel(
        files.size(),
        [&](std::size_t index, const Progress& own) {
            parts[index] = {openOneFile(files[index], own, checking, hints, files.size() == 1),
                            files.size() == 1 ? "" : names[index]};
        },
        progress);
    std::set<std::filesystem::path> seen;
    Time origin = timeLimit;
    for (std::size_t index = 0; index < files.size(); ++index) {
        if (!seen.insert(std::filesystem::weakly_canonical(files[index])).second)
            throw Error(files[index] + " is named twice, which would count all its events twice");
        if (parts[index].trace->catalog().sweeps.empty() != parts.front().trace->catalog().sweeps.empty())
            throw Error("sweeps and timelines cannot be shown as one; open " + files[index] + " apart from " +
                        files.front());
        origin = std::min(origin, wallClockOf(parts[index]).value_or(origin));
    }
    for (JobPart& part : parts)
        part.offset = wallClockOf(part).value_or(origin) - origin;
    std::ranges::stable_partition(parts, [](const JobPart& part) { return wallClockOf(part).has_value(); });
    return parts;
}

ChosenProcesses allProcessesOf(std::span<const JobPart> parts)
{
    ChosenProcesses all;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::uint32_t process = 0; process < parts[part].trace->catalog().processes.size(); ++process)
            all[{part, process}] = {parts[part].offset};
    }
    return all;
}

std::shared_ptr<const Trace> mergeJobParts(std::span<const JobPart> parts, const ChosenProcesses& chosen,
                                           const Progress& progress)
{
    const auto read = [&](Import& import) {
        if (parts.size() == 1)
            import.catalog().run = parts.front().trace->catalog().run;
        else
            adoptTrigger(import.catalog().run, parts);
        // Without an origin, times would count from the first event that was chosen.
        const Time origin = import.catalog().run.originUnixNs = std::max(originOfJob(parts), Time{1});
        import.setClock(wallClockOf(parts.front()) ? std::optional<Time>(0) : std::nullopt);
        for (std::size_t index = 0; index < parts.size(); ++index) {
            import.report(static_cast<double>(index) / static_cast<double>(parts.size()));
            std::map<std::uint32_t, TimeChange> own;
            for (auto each = chosen.lower_bound({index, 0}); each != chosen.end() && each->first.part == index; ++each)
                (own[each->first.process] = each->second).offset += origin;
            // A sweep has no processes.
            if (!own.empty() || parts[index].trace->catalog().processes.empty())
                mergeInto(import, *parts[index].trace, parts[index].name, own);
        }
        warnOfOddParts(parts, import.catalog());
    };
    return buildFrom(read, progress);
}

} // namespace warpline
