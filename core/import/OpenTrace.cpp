#include "core/import/OpenTrace.h"

#include "core/store/Compaction.h"
#include "core/store/JournalFolder.h"
#include "core/store/TraceBuilder.h"

#include <unistd.h>

#include <filesystem>

namespace warpline {
namespace {

/// The share of the time that goes into reading a source; the rest goes into compaction.
constexpr double readingShare = 0.5;

std::shared_ptr<const Trace> fromJournals(const std::string& path, const Progress& progress)
{
    const auto report = [&](double fraction) {
        if (progress)
            progress(fraction);
    };
    double totalBytes = 1;
    for (const std::string& journal : journalsIn(path))
        totalBytes += static_cast<double>(File::openToRead(journal).size());

    TraceBuilder builder(scratchFolder());
    JournalFolder journals(path, builder);
    // A run that is still going could keep us reading for ever.
    for (double bytesRead = 0, bytes = 1; bytes > 0 && bytesRead < totalBytes; bytesRead += bytes) {
        report(readingShare * bytesRead / totalBytes);
        bytes = static_cast<double>(journals.read());
    }
    journals.finish();
    File built = File::createScratch(scratchFolder());
    builder.finish(built, [&](double fraction) { report(readingShare + ((1 - readingShare) * fraction)); });
    return std::make_shared<const Trace>(std::move(built));
}

std::shared_ptr<const Trace> fromTraceFile(File file, const Progress& progress)
{
    auto trace = std::make_shared<const Trace>(std::move(file));
    if (trace->isIndexed())
        return trace;
    File rebuilt = File::createScratch(scratchFolder());
    compact(*trace, rebuilt, 0, {}, progress);
    return std::make_shared<const Trace>(std::move(rebuilt));
}

} // namespace

std::shared_ptr<const Trace> openTrace(const std::string& path, const Progress& progress)
{
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        if (journalsIn(path).empty())
            throw Error(path + " is a folder with no journals in it; name a .wlt file or a run's .parts folder");
        return fromJournals(path, progress);
    }
    if (!std::filesystem::exists(path, ignored) && std::filesystem::is_directory(partsFolderOf(path), ignored))
        throw Error(path + " was never finished, but its journals are there; open " + partsFolderOf(path) + " instead");

    File file = File::openToRead(path);
    if (hasMagic(file, traceFormat))
        return fromTraceFile(std::move(file), progress);
    if (hasMagic(file, journalFormat)) {
        // A file dialog cannot choose a folder, so any journal of a run stands for them all.
        const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
        return fromJournals(folder.extension() == ".parts" ? folder.native() : path, progress);
    }
    if (::access(path.c_str(), X_OK) == 0 && (file.read(0, 4) == "\177ELF" || file.read(0, 2) == "#!"))
        throw Error(path + " is not a trace but a program; to profile it, put two dashes first: warpline -- " + path);
    throw Error(path + (file.size() == 0 ? " is empty" : " is not a trace that Warpline can read") +
                "; to record a trace, run: warpline record -- PROGRAM");
}

void saveTraceAs(const Trace& trace, const std::string& openedFrom, const std::string& path, Overwrite overwrite)
{
    std::error_code ignored;
    if (std::filesystem::is_regular_file(openedFrom, ignored)) {
        if (const File original = File::openToRead(openedFrom); hasMagic(original, traceFormat)) {
            saveCopy(original, path, overwrite);
            return;
        }
    }
    saveCopy(trace.file(), path, overwrite);
}

} // namespace warpline
