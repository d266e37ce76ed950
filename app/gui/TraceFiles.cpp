#include "app/gui/TraceFiles.h"

#include "core/export/Conversion.h"
#include "core/import/OpenTrace.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/timeline/TimelineImage.h"

#include <QFileDialog>

namespace warpline {
namespace {

QFileDialog* newFileDialog(QWidget& window, const QString& title, const QString& start, const QString& filter)
{
    auto* dialog = new QFileDialog(&window, title, start, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

} // namespace

TraceFiles::TraceFiles(QWidget& window) : m_window(window)
{
    connect(&m_opening, &LatestJob::progressed, this, &TraceFiles::progressed);
    connect(&m_opening, &LatestJob::failed, this, &TraceFiles::openFailed);
    connect(&m_writing, &LatestJob::failed, this, &TraceFiles::writeFailed);
}

void TraceFiles::askToOpen(const QString& folder)
{
    QFileDialog* dialog = newFileDialog(
        m_window, "Open a trace", folder,
        "Traces (*.wlt *.wlj *.nvvp *.nvprof *.prof *.sql *.sqlite *.json *.gz *.nsys-rep);;All files (*)");
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& chosen) { open(toWords(chosen)); });
    dialog->open();
}

void TraceFiles::open(const std::vector<std::string>& paths)
{
    const QString absolute = QFileInfo(QString::fromStdString(paths.front())).absoluteFilePath() +
                             (paths.size() > 1 ? QString(" and %1 more").arg(paths.size() - 1) : "");
    Q_EMIT opening(absolute);
    m_opening.run(
        [paths](const LatestJob::Checkpoint& checkpoint) {
            return std::make_shared<const OpenedTrace>(openTraces(paths, checkpoint));
        },
        [this, absolute](const std::shared_ptr<const OpenedTrace>& trace) { Q_EMIT opened(trace, absolute); });
}

void TraceFiles::askToSave(const std::shared_ptr<const OpenedTrace>& opened, const QString& openedFrom,
                           const QString& suggestion)
{
    askToWrite(
        "Save the trace as", "Warpline trace (*.wlt);;Chrome JSON (*.json);;SQLite (*.sqlite)", suggestion + ".wlt",
        [=](const std::string& path) { saveTraceAs(*opened->trace, openedFrom.toStdString(), path, Overwrite::Yes); },
        &TraceFiles::saved);
}

void TraceFiles::askToExport(const Scene& scene, const QString& suggestion)
{
    askToWrite(
        "Export the timeline", "Pictures (*.png)", suggestion + ".png",
        [scene](const std::string& path) { saveTimelinePng(scene, path, Overwrite::Yes); }, &TraceFiles::exported);
}

void TraceFiles::askToWrite(const QString& title, const QString& filter, const QString& suggestion, Write write,
                            void (TraceFiles::*done)(const QString&))
{
    // The dialog itself asks before an existing file is replaced.
    QFileDialog* dialog = newFileDialog(m_window, title, suggestion, filter);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& chosen) { dialog->setDefaultSuffix(chosen.section('.', -1).chopped(1)); });
    connect(dialog, &QFileDialog::fileSelected, this, [this, write = std::move(write), done](const QString& path) {
        m_writing.follow(
            [write, path](const LatestJob::Checkpoint& /*checkpoint*/) {
                write(path.toStdString());
                return path;
            },
            [this, done](const QString& written) { Q_EMIT(this->*done)(written); });
        Q_EMIT writing(path);
    });
    dialog->open();
}

} // namespace warpline
