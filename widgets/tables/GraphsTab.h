#pragma once

#include "core/analysis/graphs/Graphs.h"
#include "widgets/tables/TableTab.h"

#include <mutex>

class QComboBox;
class QSpinBox;

namespace warpline {

/// The CUDA graphs, and one of them as a chart or a list: that of the node or launch that was selected last, or else
/// the one with the most time.
class GraphsTab : public TableTab {
public:
    explicit GraphsTab(ViewState& state);

    Write csvWriter() const override;
    void showNextWay() override;

protected:
    Make maker() const override;
    QString whenEmpty() const override;

private:
    enum class Way { Chart, Nodes, All };

    /// The graphs of one scope, found once by whichever thread first asks.
    class Found {
    public:
        explicit Found(std::shared_ptr<const OpenedTrace> scope) : opened(std::move(scope)) {}
        /// All, or else the one that `node` is of.
        std::span<const LaunchedGraph> graphs(Way way, const std::optional<Event>& node, const Progress& progress);

        const std::shared_ptr<const OpenedTrace> opened;

    private:
        std::mutex m_mutex;
        std::optional<std::vector<LaunchedGraph>> m_graphs;
    };

    Way way() const;
    void choose(std::size_t row);
    void followSelection();

    QComboBox* m_way;
    QSpinBox* m_first; ///< The chart's first node; -1 for all.
    std::shared_ptr<Found> m_found;
    std::optional<Event> m_node;
};

} // namespace warpline
