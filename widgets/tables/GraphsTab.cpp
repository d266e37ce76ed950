#include "widgets/tables/GraphsTab.h"

#include "core/present/graphs/GraphTables.h"
#include "core/present/tables/TableWriter.h"
#include "widgets/Navigation.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Selection.h"
#include "widgets/ViewState.h"
#include "widgets/charts/GraphChart.h"

#include <QComboBox>
#include <QSpinBox>

namespace warpline {
namespace {

Event firstRunIn(const LaunchedGraph& graph)
{
    return std::ranges::find_if(graph.nodes, [](const GraphNode& node) { return node.example.has_value(); })
        ->example.value_or(Event());
}

/// A node that is not timed stands for the work before it.
std::vector<Event> runsOfNodes(const LaunchedGraph& graph)
{
    const Event first = firstRunIn(graph);
    std::vector<Event> runs;
    runs.reserve(graph.nodes.size());
    for (const GraphNode& node : graph.nodes)
        runs.push_back(node.example.value_or(node.awaited.empty() ? first : runs[node.awaited.back()]));
    return runs;
}

} // namespace

std::span<const LaunchedGraph> GraphsTab::Found::graphs(Way way, const std::optional<Event>& node,
                                                        const Progress& progress)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_graphs)
        m_graphs = graphsOf(*opened->trace, progress);
    if (way == Way::All || m_graphs->empty())
        return *m_graphs;
    const Trace& trace = *opened->trace;
    const auto chosen = std::ranges::find_if(*m_graphs, [&](const LaunchedGraph& graph) {
        return node && graph.process == trace.trackOf(*node).process &&
               (graph.id == trace.signature(node->signature).graph ||
                (node->graphNode() != 0 && std::ranges::count(graph.nodes, node->graphNode(), &GraphNode::id) > 0));
    });
    return {chosen == m_graphs->end() ? m_graphs->begin() : chosen, 1};
}

GraphsTab::GraphsTab(ViewState& state) : TableTab(state), m_way(new QComboBox), m_first(new QSpinBox)
{
    m_way->addItems({"Chart", "Nodes", "All graphs"});
    m_way->setAccessibleName("How graphs are shown");
    m_way->setToolTip("To see another graph, select one of its launches or nodes, or its row under All graphs.");
    m_first->setRange(-1, 999'999);
    m_first->setValue(-1);
    m_first->setSpecialValueText("All nodes");
    m_first->setPrefix("From node ");
    m_first->setToolTip("Gives each node a row, from this one on. The mouse wheel moves through the graph.");
    addControl(m_way);
    m_first->setMinimumWidth(fontMetrics().horizontalAdvance("From node 0000000"));
    addControl(m_first);
    connect(m_first, &QSpinBox::valueChanged, this, &GraphsTab::refresh);
    connect(m_way, &QComboBox::currentIndexChanged, this, [this] {
        m_first->setEnabled(way() == Way::Chart);
        refresh();
    });
    connect(&state, &ViewState::scopedChanged, this, [this](bool isSameRun) {
        const std::shared_ptr<const OpenedTrace>& scope = m_state.scoped();
        m_found = scope && hasGraphs(*scope->trace) ? std::make_shared<Found>(scope) : nullptr;
        if (!isSameRun)
            m_node.reset();
        isSameRun ? catchUp() : refresh();
    });
    connect(&state, &ViewState::selectionChanged, this, &GraphsTab::followSelection);
    connect(this, &TableView::rowChosen, this, &GraphsTab::choose);
}

GraphsTab::Way GraphsTab::way() const
{
    return static_cast<Way>(m_way->currentIndex());
}

void GraphsTab::showNextWay()
{
    m_way->setCurrentIndex((m_way->currentIndex() + 1) % m_way->count());
}

void GraphsTab::choose(std::size_t row)
{
    if (listing().events && row < listing().events->size())
        goTo(m_state, listing().events->at(row));
}

void GraphsTab::followSelection()
{
    const Selection* selection = m_state.selection().get();
    if (!m_found || !selection || !selection->pick)
        return;
    const Trace& trace = *m_state.opened()->trace;
    const Event& event = selection->pick->event;
    const auto graphOf = [&](const Event& node) {
        return std::pair(trace.trackOf(node).process, trace.signature(node.signature).graph);
    };
    if (graphOf(event).second == 0 || (m_node && graphOf(*m_node) == graphOf(event)))
        return;
    m_node = event;
    if (way() != Way::All)
        refresh();
}

TableTab::Make GraphsTab::maker() const
{
    if (!m_found)
        return {};
    return [found = m_found, chosen = way(), node = m_node, first = m_first->value(),
            by = order()](const Progress& progress) {
        const Trace& trace = *found->opened->trace;
        const std::span<const LaunchedGraph> graphs = found->graphs(chosen, node, progress);
        Listing listing;
        if (chosen == Way::All || graphs.empty()) {
            std::vector<Event> runs(graphs.size());
            std::ranges::transform(graphs, runs.begin(), firstRunIn);
            listing = Listing::of(graphsTable(trace, graphs), by, runs);
        } else if (chosen == Way::Nodes) {
            listing = Listing::of(graphNodesTable(trace, graphs), by, runsOfNodes(graphs.front()));
        } else {
            const std::size_t from = std::min(static_cast<std::size_t>(first), graphs.front().nodes.size() - 1);
            listing.chart = std::make_shared<const Chart>(
                graphChart(*found->opened, graphs.front(), first < 0 ? std::nullopt : std::optional(from)));
            listing.events = std::make_shared<const std::vector<Event>>(runsOfNodes(graphs.front()));
        }
        listing.opened = found->opened;
        return listing;
    };
}

TableTab::Write GraphsTab::csvWriter() const
{
    if (!m_found)
        return {};
    return [found = m_found, chosen = way(), node = m_node](std::ostream& out, const Progress& progress) {
        const auto tableOf = chosen == Way::All ? graphsTable : graphNodesTable;
        writeTable(out, tableOf(*found->opened->trace, found->graphs(chosen, node, progress)), {Format::Csv});
    };
}

QString GraphsTab::whenEmpty() const
{
    return "No graph was launched here.";
}

} // namespace warpline
