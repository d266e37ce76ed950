#include "widgets/tables/GapsTab.h"

#include "core/base/Units.h"
#include "core/derive/gaps/GapSpots.h"
#include "core/present/gaps/GapTables.h"
#include "core/present/tables/TableWriter.h"
#include "widgets/Navigation.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Selection.h"
#include "widgets/ViewState.h"
#include "widgets/charts/IdleCharts.h"

#include <QComboBox>
#include <QLineEdit>

namespace warpline {

GapsTab::GapsTab(ViewState& state) : TableTab(state), m_way(new QComboBox), m_shortest(new QLineEdit)
{
    m_way->addItems({"By call site", "By cause", "Every gap", "Chart"});
    m_way->setAccessibleName("How gaps are listed");
    m_shortest->setObjectName("shortestGap");
    m_shortest->setPlaceholderText("Shortest gap, such as 100us");
    m_shortest->setToolTip("Lists no shorter gap. The totals by cause and the chart have all.");
    addControl(m_way);
    addControl(m_shortest, 1);
    setOrder({"total_ns", true});
    connect(m_way, &QComboBox::currentIndexChanged, this, [this] {
        m_shortest->setEnabled(way() == Way::ByPlace || way() == Way::OneByOne);
        setOrder({way() == Way::OneByOne ? "duration_ns" : "total_ns", true});
        refresh();
    });
    connect(m_shortest, &QLineEdit::textChanged, this, &GapsTab::refresh);
    connect(&state, &ViewState::scopedChanged, this, &GapsTab::refresh);
    connect(&state, &ViewState::selectionChanged, this, &GapsTab::listed);
    connect(this, &TableView::rowChosen, this,
            [this](std::size_t row) { zoomTo(m_state, listing().opened, listing().events->at(row)); });
}

void GapsTab::showNextWay()
{
    m_way->setCurrentIndex((m_way->currentIndex() + 1) % m_way->count());
}

GapsTab::Way GapsTab::way() const
{
    return static_cast<Way>(m_way->currentIndex());
}

std::optional<Time> GapsTab::shortest() const
{
    return !m_shortest->isEnabled() || m_shortest->text().trimmed().isEmpty()
               ? 0
               : parseTime(m_shortest->text().trimmed().toStdString());
}

TableTab::Make GapsTab::maker() const
{
    if (!m_state.scoped() || !shortest())
        return {};
    return [opened = m_state.scoped(), chosen = way(), least = *shortest(), by = order()](const Progress& progress) {
        const Trace& trace = *opened->trace;
        Listing listing;
        if (chosen == Way::OneByOne) {
            const std::vector<Event> gaps = longestGaps(trace, least, Listing::mostRows, {}, progress);
            listing = Listing::of(tableOfGaps(trace, gaps), by, gaps);
            listing.total = 0;
            forEachGap(trace, least, [&](const Event&) { ++listing.total; }, progress);
        } else if (chosen != Way::Chart) {
            const GapTable gaps = chosen == Way::ByCause ? gapsByCause(trace) : gapsByPlace(trace, least, progress);
            listing = Listing::of(gaps.table, by, gaps.examples);
        } else if (!gapSpotsOf(trace).empty()) {
            listing.chart = std::make_shared<const Chart>(gapsChart(trace, progress));
        }
        listing.opened = opened;
        return listing;
    };
}

TableTab::Write GapsTab::csvWriter() const
{
    if (!maker())
        return {};
    return [trace = m_state.scoped()->trace, chosen = way(), least = *shortest(),
            by = order()](std::ostream& out, const Progress& progress) {
        if (chosen == Way::OneByOne)
            writeTable(out, allGaps(*trace, least, Explaining::No, progress), {Format::Csv});
        else
            writeTable(
                out,
                sorted((chosen == Way::ByPlace ? gapsByPlace(*trace, least, progress) : gapsByCause(*trace)).table, by),
                {Format::Csv});
    };
}

QString GapsTab::whenEmpty() const
{
    if (!shortest())
        return "Write a time such as 100us or 1.5ms.";
    return shortest() > 0 ? "No gap is that long." : "The GPU has no gaps between its first and last work.";
}

void GapsTab::listed()
{
    const std::shared_ptr<const Selection>& selection = m_state.selection();
    const Listing& shown = listing();
    if (!isVisible() || !shown.events || shown.opened != m_state.scoped())
        return;
    if (!selection || selection->kind != EventKind::Gap) {
        showRow(std::nullopt);
        return;
    }
    const Trace& trace = *shown.opened->trace;
    const Event& gap = selection->pick->event;
    const auto isIt = [&](const Event& example) {
        return example.track == gap.track && example.end == std::min(gap.end, trace.scope().end);
    };
    const Signature& own = trace.whole().signature(gap.signature);
    const std::vector<std::uint32_t> gpus = gpusByTrack(trace);
    // The row that has the most in common with it.
    const auto likeness = [&](const Event& example) {
        const Signature& other = trace.signature(example.signature);
        const bool isOfItsCause = gpus[example.track] == gpus[gap.track] && other.subtype == own.subtype;
        return std::tuple(isIt(example), isOfItsCause && way() != Way::OneByOne, other.name == own.name,
                          other.stack == own.stack, other.symbol == own.symbol);
    };
    const auto best = std::ranges::max_element(*shown.events, {}, likeness);
    const bool isListed =
        best != shown.events->end() && gap.duration() >= shortest() && (isIt(*best) || std::get<1>(likeness(*best)));
    showRow(isListed ? std::optional(static_cast<std::size_t>(best - shown.events->begin())) : std::nullopt);
}

} // namespace warpline
