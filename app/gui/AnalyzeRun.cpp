#include "app/gui/AnalyzeRun.h"

#include "app/gui/RecordProcess.h"
#include "app/gui/TraceTab.h"
#include "core/export/Conversion.h"
#include "core/import/OpenTrace.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"

#include <filesystem>

namespace warpline {

AnalyzeRun::AnalyzeRun(TraceTab& tab, AnalyzeSettings settings) : ProgramRun(tab), m_settings(std::move(settings))
{
    connect(&m_preparing, &LatestJob::failed, this, &AnalyzeRun::end);
}

void AnalyzeRun::start(const Event& launch, const std::string& copy)
{
    const std::string from = m_tab.path().toStdString();
    m_path = copy.empty() ? from : copy;
    Q_EMIT progressed(copy.empty() ? "Analysing…" : plainText("Saving the trace as " + copy + "…"));
    m_preparing.run(
        [trace = m_tab.finished()->trace, launch, from, copy](const LatestJob::Checkpoint& checkpoint) {
            if (std::error_code ignored; !copy.empty()) {
                std::filesystem::create_directories(folderOf(copy), ignored);
                saveTraceAs(*trace, from, copy, Overwrite::No, TraceFormat::Warpline, checkpoint);
            } else if (openTrace(from, checkpoint)->catalog().run != trace->catalog().run) {
                throw Error(from + " has been replaced since it was opened; open it again");
            }
            return idOf(*trace, launch);
        },
        [this](EventId id) { measure(id); });
}

void AnalyzeRun::measure(EventId launch)
{
    m_launch = launch;
    try {
        m_process = new RecordProcess("analyze", m_settings.arguments(m_path, launch), this);
    } catch (const Error& error) {
        end(plainText(error.what()));
        return;
    }
    showConsole(*m_process, m_settings.program.command, m_settings.program.input.empty());
    connect(m_process, &RecordProcess::warned, this,
            [this](const QString& text) { m_messages.append(asSentence(text)); });
    connect(m_process, &RecordProcess::rerunning, this, [this](int run, int runs, const QString& doing) {
        Q_EMIT progressed(
            QString("Analysing, run %1 of %2: %3… Stop keeps what is measured so far.").arg(run).arg(runs).arg(doing));
    });
    connect(m_process, &RecordProcess::finished, this, &AnalyzeRun::end);
}

void AnalyzeRun::stop()
{
    Q_EMIT progressed("Stopping…");
    if (m_process)
        m_process->stop();
    else
        end({});
}

void AnalyzeRun::end(const QString& error)
{
    m_preparing.cancel();
    if (!error.isEmpty())
        m_messages.prepend(asSentence(error));
    if (m_process)
        m_tab.reopenAt(m_process->trace().empty() ? m_path : std::filesystem::absolute(m_process->trace()).native(),
                       m_launch, m_messages);
    else if (!error.isEmpty())
        m_tab.showError(error);
    deleteLater();
    Q_EMIT finished();
}

} // namespace warpline
