#pragma once

#include "widgets/LatestJob.h"

#include <memory>

class QWidget;

namespace warpline {

struct OpenedTrace;
struct Scene;

/// Opens, copies and exports traces off the GUI thread, and asks for the file names.
class TraceFiles : public QObject {
    Q_OBJECT

public:
    explicit TraceFiles(QWidget& window);

    void askToOpen(const QString& folder);
    void open(const std::vector<std::string>& paths);
    void cancelOpening() { m_opening.cancel(); }

    void askToSave(const std::shared_ptr<const OpenedTrace>& opened, const QString& openedFrom,
                   const QString& suggestion);
    void askToExport(const Scene& scene, const QString& suggestion);

    bool isWriting() const { return !m_writing.isIdle(); }

Q_SIGNALS:
    void opening(const QString& path);
    void progressed(double fraction);
    /// For several files, `path` describes them and names none.
    void opened(const std::shared_ptr<const warpline::OpenedTrace>& trace, const QString& path);
    void openFailed(const QString& message);
    void writing(const QString& path);
    void saved(const QString& path);
    void exported(const QString& path);
    void writeFailed(const QString& message);

private:
    using Write = std::function<void(const std::string& path)>;

    void askToWrite(const QString& title, const QString& filter, const QString& suggestion, Write write,
                    void (TraceFiles::*done)(const QString&));

    QWidget& m_window;
    LatestJob m_opening;
    LatestJob m_writing;
};

} // namespace warpline
