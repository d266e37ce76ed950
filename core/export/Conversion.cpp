#include "core/export/Conversion.h"

#include "core/import/Salvage.h"
#include "core/store/Trace.h"
#include "core/store/TraceReader.h"

#include <filesystem>

namespace warpline {
namespace {

void copyInto(const File& source, File& out, const Progress& progress)
{
    constexpr std::size_t chunk = 4U << 20;
    for (std::uint64_t offset = 0; offset < source.size(); offset += chunk) {
        if (progress)
            progress(static_cast<double>(offset) / static_cast<double>(source.size()));
        out.append(source.read(offset, chunk));
    }
}

/// The original, if it has parts that only a later release understands.
File bestCopyOf(const Trace& trace, const std::string& openedFrom)
{
    std::error_code ignored;
    if (std::filesystem::is_regular_file(openedFrom, ignored)) {
        if (File original = File::openToRead(openedFrom);
            hasMagic(original, traceFormat) && isIntactTrace(original) && findLastCommit(original).hasNewerSections)
            return original;
    }
    return trace.file().duplicate();
}

} // namespace

TraceFormat formatOfName(const std::string& path)
{
    if (path.ends_with(".wlt"))
        return TraceFormat::Warpline;
    if (path.ends_with(".json"))
        return TraceFormat::ChromeJson;
    if (path.ends_with(".sqlite"))
        return TraceFormat::Sqlite;
    throw Error("cannot tell which format " + path + " should have; end its name in .wlt, .json or .sqlite");
}

void saveTraceAs(const Trace& trace, const std::string& openedFrom, const std::string& path, Overwrite overwrite,
                 std::optional<TraceFormat> chosen, const Progress& progress)
{
    const TraceFormat format = chosen ? *chosen : formatOfName(path);
    if (std::error_code ignored;
        format != TraceFormat::Warpline && std::filesystem::equivalent(openedFrom, path, ignored))
        throw Error("cannot write " + path + ": it is the file being converted; choose another name");
    OutputFile output(path, overwrite);
    switch (format) {
    case TraceFormat::Warpline: copyInto(bestCopyOf(trace, openedFrom), output.file(), progress); break;
    case TraceFormat::ChromeJson: writeChromeJson(trace, output.file(), progress); break;
    case TraceFormat::Sqlite: writeSqlite(trace, output, progress); break;
    }
    output.publish();
}

} // namespace warpline
