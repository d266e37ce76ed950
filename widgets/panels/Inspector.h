#pragma once

#include <QTextBrowser>

namespace warpline {

class ViewState;

/// The figures of the selected event, or of the whole run while nothing is selected.
class Inspector : public QTextBrowser {
    Q_OBJECT

public:
    explicit Inspector(const ViewState& state, QWidget* parent = nullptr);

    QSize sizeHint() const override;

private:
    void refresh();

    const ViewState& m_state;
};

} // namespace warpline
