#pragma once

#include "core/model/Time.h"

#include <QDialog>

#include <optional>

class QComboBox;
class QSpinBox;

namespace warpline {

/// What to make a picture of, and how large.
struct ExportChoice {
    std::optional<TimeRange> range; ///< Of the timeline; without one, the chart.
    QSize size;                     ///< A height of 0 fits the timeline's rows.
    double scale = 1;
    bool toClipboard = false;
};

class ExportDialog : public QDialog {
    Q_OBJECT

public:
    struct Subject {
        QString title;
        std::optional<TimeRange> range;
        QSize size;
    };

    /// The first subject is offered first.
    ExportDialog(std::vector<Subject> subjects, QWidget* parent);

    ExportChoice choice() const;

private:
    void showSubject();

    std::vector<Subject> m_subjects;
    QComboBox* m_subject;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QComboBox* m_scale;
    bool m_toClipboard = false;
};

} // namespace warpline
