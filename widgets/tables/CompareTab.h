#pragma once

#include "widgets/tables/TableTab.h"

class QComboBox;
class QToolButton;

namespace warpline {

enum class StepGrouping : std::uint8_t;

/// What changed from another trace to this one.
class CompareTab : public TableTab {
    Q_OBJECT

public:
    struct Candidate {
        QString name;
        std::shared_ptr<const Trace> trace;
    };

    /// `others` lists the traces that are open beside this one.
    CompareTab(ViewState& state, std::function<std::vector<Candidate>()> others);

    /// Offers the other traces, and a file.
    void askForBaseline();
    /// With no trace, `name` is the file to open.
    void compareWith(const Candidate& baseline);
    Write csvWriter() const override;
    void showNextWay() override;

Q_SIGNALS:
    void fileWanted();

protected:
    Make maker() const override;
    QString whenEmpty() const override;

private:
    class Baseline;

    /// Nothing for whole runs.
    std::optional<StepGrouping> grouping() const;

    QToolButton* m_chooser;
    QComboBox* m_way;
    std::shared_ptr<Baseline> m_baseline;
};

} // namespace warpline
