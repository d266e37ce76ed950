#pragma once

#include "core/present/operators/OperatorTables.h"
#include "widgets/tables/TableTab.h"

#include <mutex>

class QComboBox;
class QPushButton;

namespace warpline {

/// The GPU's and the CPU's time in the scope by operator, module, pass or line, and the operators' roofline.
class OperatorsTab : public TableTab {
    Q_OBJECT

public:
    explicit OperatorsTab(ViewState& state);

    Write csvWriter() const override;
    void showNextWay() override;

Q_SIGNALS:
    /// The program is to be recorded again, with operators.
    void rerunWanted();

protected:
    Make maker() const override;
    QString whenEmpty() const override;
    void listed() override;

private:
    /// What takes long to work out, kept while the scope stays. Any thread may ask.
    class Sums {
    public:
        explicit Sums(std::shared_ptr<const OpenedTrace> scope) : opened(std::move(scope)) {}

        const OperatorTimes& times(const Progress& progress);

        const std::shared_ptr<const OpenedTrace> opened;

    private:
        std::mutex m_mutex;
        std::optional<OperatorTimes> m_times;
    };

    /// Nothing for what is no table.
    std::optional<OperatorGrouping> grouping() const;

    QComboBox* m_way;
    QPushButton* m_rerun;
    std::shared_ptr<Sums> m_sums; ///< Null without operators, and while the run goes on.
};

} // namespace warpline
