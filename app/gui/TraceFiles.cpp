#include "app/gui/TraceFiles.h"

#include "app/gui/TraceTab.h"
#include "core/export/Conversion.h"
#include "core/model/Installation.h"
#include "core/model/Units.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/charts/HistogramChart.h"
#include "widgets/panels/ExportDialog.h"
#include "widgets/panels/Inspector.h"
#include "widgets/timeline/TimelinePane.h"
#include "widgets/timeline/TimelineView.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPointer>
#include <QRegularExpression>

#include <fstream>

namespace warpline {
namespace {

QFileDialog* newFileDialog(QWidget& window, const QString& title, const QString& start, const QString& filter)
{
    auto* dialog = new QFileDialog(&window, title, start, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

/// For a file made from a trace, without a suffix.
QString suggestedName(const QString& trace)
{
    const QFileInfo file(trace);
    const QString name = file.fileName().section(QRegularExpression(R"(\.(wl|json|nvvp|sql)| and \d+ more$)"), 0, 0);
    return trace.toStdString() == pathOf(Part::DemoTrace) ? QDir::current().filePath(name) : file.dir().filePath(name);
}

/// What renders the choice on another thread. A chart is a widget, so it is rendered here and now.
std::function<Rendering()> rendererFor(TraceTab& tab, const ExportChoice& choice, PictureFormat format)
{
    if (const HistogramChart* chart = tab.inspector().chart(); chart && !choice.range)
        return [rendering = render(pictureOf(chart->shot(), choice.size, choice.scale), format)] { return rendering; };
    TimelineShot shot = tab.pane().view().shot();
    shot.range = choice.range.value_or(shot.range);
    shot.size = choice.size;
    shot.scale = choice.scale;
    return [shot, format] { return render(pictureOf(shot), format); };
}

} // namespace

TraceFiles::TraceFiles(QWidget& window) : m_window(window)
{
    connect(&m_writing, &LatestJob::failed, this, &TraceFiles::failed);
    connect(&m_writing, &LatestJob::progressed, this, [this](double fraction) {
        Q_EMIT progressed(
            QString("Writing %1… %2%").arg(m_destination, QString::number(static_cast<int>(100 * fraction))));
    });
}

void TraceFiles::cancelWriting()
{
    m_writing.cancel();
    Q_EMIT progressed("Stopped writing " + m_destination);
}

void TraceFiles::askToOpen(const QString& title, const QString& folder, bool takesSeveral,
                           const std::function<void(const QStringList&)>& use)
{
    QFileDialog* dialog = newFileDialog(
        m_window, title, folder,
        "Traces (*.wlt *.wlj *.nvvp *.nvprof *.prof *.sql *.sqlite *.json *.gz *.nsys-rep);;All files (*)");
    dialog->setFileMode(takesSeveral ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::filesSelected, this, use);
    dialog->open();
}

void TraceFiles::askToSave(TraceTab& tab)
{
    askToWrite(tab, "Save the trace as", "Warpline trace (*.wlt);;Chrome JSON (*.json);;SQLite (*.sqlite)", ".wlt",
               [trace = tab.finished()->trace, from = tab.path().toStdString()](const std::string& path) {
                   return [=](const LatestJob::Checkpoint& checkpoint) {
                       saveTraceAs(*trace, from, path, Overwrite::Yes, {}, checkpoint);
                   };
               });
}

void TraceFiles::askToExportTable(TraceTab& tab)
{
    const TablePage::Write write = tab.table() ? tab.table()->csvWriter() : TablePage::Write();
    if (!write) {
        Q_EMIT progressed("No table is on show");
        return;
    }
    askToWrite(tab, "Export the table", "CSV (*.csv)", ".csv", [write](const std::string& path) {
        return [write, path](const LatestJob::Checkpoint& checkpoint) {
            OutputFile output(path, Overwrite::Yes);
            std::ofstream out(output.hiddenPath());
            write(out, checkpoint);
            if (!out.flush())
                throw Error("cannot write " + path + "; is the disk full?");
            output.publish();
        };
    });
}

void TraceFiles::askToExportPicture(TraceTab& tab)
{
    const ViewState& state = tab.state();
    const QSize size = tab.pane().view().shot().size;
    const auto stretch = [&](const QString& what, TimeRange range) {
        return ExportDialog::Subject{what + ", " + plainText(formatDuration(range.duration())), range, size};
    };
    std::vector subjects{stretch("The view", state.range())};
    if (state.marked() && state.marked()->duration() > 0)
        subjects.push_back(stretch("The measured stretch", *state.marked()));
    subjects.push_back(stretch("All GPU work", state.opened()->workView()));
    if (tab.inspector().chart())
        subjects.push_back({"The kernel's histogram", std::nullopt, {640, 400}});
    auto* dialog = new ExportDialog(std::move(subjects), &m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, &tab, [this, &tab, dialog] { exportPicture(tab, dialog->choice()); });
    dialog->open();
}

void TraceFiles::copyPicture(TraceTab& tab)
{
    const TimelineView& view = tab.pane().view();
    exportPicture(tab, {tab.state().range(), view.shot().size, view.scale(), true});
}

void TraceFiles::exportPicture(TraceTab& tab, const ExportChoice& choice)
{
    if (!choice.toClipboard) {
        askToWrite(tab, "Export a picture", "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)", ".png",
                   [&tab, choice](const std::string& path) {
                       return [renderer = rendererFor(tab, choice, pictureFormatOf(path)),
                               path](const LatestJob::Checkpoint&) { saveRendering(renderer(), path, Overwrite::Yes); };
                   });
        return;
    }
    m_writing.follow([renderer = rendererFor(tab, choice, PictureFormat::Png)](
                         const LatestJob::Checkpoint&) { return std::get<QImage>(renderer()); },
                     [this](const QImage& image) {
                         QGuiApplication::clipboard()->setImage(image);
                         Q_EMIT progressed("Copied the picture");
                     });
}

void TraceFiles::askToWrite(TraceTab& tab, const QString& title, const QString& filter, const QString& suffix,
                            std::function<Write(const std::string& path)> prepare)
{
    // The dialog itself asks before an existing file is replaced.
    QFileDialog* dialog = newFileDialog(m_window, title, suggestedName(tab.path()) + suffix, filter);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& chosen) { dialog->setDefaultSuffix(chosen.section('.', -1).chopped(1)); });
    connect(dialog, &QFileDialog::fileSelected, &tab,
            [this, source = QPointer(&tab), prepare = std::move(prepare)](const QString& path) {
                try {
                    m_writing.follow(
                        [write = prepare(path.toStdString()), path](const LatestJob::Checkpoint& checkpoint) {
                            write(checkpoint);
                            return path;
                        },
                        [this, source](const QString& written) {
                            if (source && written.endsWith(".wlt")) // The other formats are exports.
                                Q_EMIT saved(source, written);
                            Q_EMIT progressed("Wrote " + written);
                        });
                    m_destination = path;
                    Q_EMIT progressed("Writing " + path + "…");
                } catch (const Error& error) {
                    Q_EMIT failed(plainText(error.what()));
                }
            });
    dialog->open();
}

} // namespace warpline
