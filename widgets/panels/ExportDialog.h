#pragma once

#include "widgets/Picture.h"

#include <QDialog>

#include <vector>

class QComboBox;
class QSpinBox;

namespace warpline {

/// Something that a picture can be made of, as it was when it was offered.
struct ExportSubject {
    /// Runs on the GUI thread, and what it returns on any.
    using Prepare = std::function<std::function<Picture()>(QSize size, double scale)>;

    QString title;
    QSize size; ///< With a height of 0, it can be as high as it needs.
    Prepare prepare;
    double scale = 1; ///< The one that is offered.
};

struct ExportChoice {
    ExportSubject subject; ///< With the size that was chosen.
    double scale = 1;
    bool toClipboard = false;
};

class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// The first subject is offered first.
    ExportDialog(std::vector<ExportSubject> subjects, QWidget* parent);

    ExportChoice choice() const;

private:
    void showSubject();

    std::vector<ExportSubject> m_subjects;
    QComboBox* m_subject;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QComboBox* m_scale;
    bool m_toClipboard = false;
};

} // namespace warpline
