#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "capture/launcher/OutputName.h"
#include "core/analysis/Summary.h"
#include "core/analysis/findings/Findings.h"
#include "core/export/IdleReports.h"
#include "core/export/Json.h"
#include "core/import/OpenTrace.h"
#include "core/model/RecordProtocol.h"
#include "core/model/Units.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace warpline {
namespace {

/// JSON lines for a program that follows the recording. If it stops listening, the recording goes on.
class ProgressStream {
public:
    void open(int descriptor)
    {
        const int flags = ::fcntl(descriptor, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
            throw Error(
                fmt::format("--progress-fd {0} is not open for writing; open it first, as with {0}>FILE", descriptor));
        if (descriptor > STDERR_FILENO)
            ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        m_descriptor = descriptor;
    }

    void send(const std::string& event, const std::vector<std::pair<std::string_view, Cell>>& members)
    {
        JsonObject object;
        object.add("event", event);
        for (const auto& [key, value] : members)
            object.add(key, value);
        const std::string line = object.text() + "\n";
        if (m_descriptor && ::write(*m_descriptor, line.data(), line.size()) < 0)
            m_descriptor.reset();
    }

    /// Tells the user too.
    void say(const std::string& level, const std::string& text)
    {
        warpline::say(text);
        send("message", {{"level", level}, {"text", text}});
    }

private:
    std::optional<int> m_descriptor;
};

RecordListener listenerFor(ProgressStream& progress)
{
    return {.started = [&](int pid) { progress.send("started", {{"pid", std::int64_t{pid}}}); },
            .progressed = [&](std::uint64_t events) { progress.send("progress", {{"events", events}}); },
            .noticed = [&](const std::string& text) { progress.say("note", text); },
            .saving = [&](double fraction) { progress.send("saving", {{"fraction", fraction}}); }};
}

void announce(const std::string& path, ProgressStream& progress, bool tellsFindings)
{
    constexpr std::uint64_t mostFindings = 3;
    const std::shared_ptr<const Trace> trace = openTrace(path);
    const Summary summary = summarize(*trace);
    for (const std::string& warning : summary.warnings)
        progress.say("warning", warning);
    say(fmt::format("wrote {}: {}, {}, {}", path, formatCount(summary.kernels, "kernel", "kernels"),
                    formatCount(summary.copies, "copy", "copies"),
                    formatCount(summary.apiCalls, "API call", "API calls")));
    if (!tellsFindings || summary.gpus.empty())
        return;
    const Findings findings = findingsOf(*trace);
    std::cerr << (findings.all.empty() ? "" : "\n");
    writeFindingsText(std::cerr, findings, {.top = mostFindings, .width = terminalWidth()});
}

} // namespace

int run(const RecordRequest& request)
{
    ProgressStream progress;
    TargetEnd end{ownFailureStatus};
    Cell written;
    try {
        if (request.progressDescriptor)
            progress.open(*request.progressDescriptor);
        RecordOptions options = request.options;
        options.output = options.output.empty() ? nextNumberedTrace(".", traceStemFor(options.target.command))
                                                : expandOutputName(options.output);
        end = record(options, listenerFor(progress));
        // The target has run; a reader that has left must not cost it its exit status.
        std::signal(SIGPIPE, SIG_IGN);
        written = options.output;
        announce(options.output, progress, request.tellsFindings);
    } catch (const LaunchError& error) {
        end.status = error.status();
        progress.say("error", error.what());
    } catch (const std::exception& error) {
        progress.say("error", error.what());
    }
    progress.send("finished", {{"status", std::int64_t{end.status}}, {"trace", written}});
    return leaveLike(end);
}

int leaveLike(const TargetEnd& end)
{
    if (end.byCtrlC) {
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    }
    return end.status;
}

} // namespace warpline
