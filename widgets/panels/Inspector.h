#pragma once

#include "widgets/LatestJob.h"

#include <QWidget>

class QTextBrowser;

namespace warpline {

class HistogramChart;
class ViewState;

/// The figures of what is selected, or of the whole run while nothing is. Under a kernel's, the histogram of all its
/// launches.
class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(ViewState& state, QWidget* parent = nullptr);

    QString text() const;
    /// Puts the whole name of what is shown on the clipboard.
    void copyName() const;
    /// Null while none is shown.
    const HistogramChart* chart() const;
    bool isIdle() const { return m_counting.isIdle(); }
    QSize sizeHint() const override;

private:
    void showFigures();
    void showHistogram();

    ViewState& m_state;
    QTextBrowser* m_figures;
    QString m_html;
    HistogramChart* m_chart;
    std::string m_countedKernel; ///< Whose histogram is shown or on its way.
    LatestJob m_counting;
};

} // namespace warpline
