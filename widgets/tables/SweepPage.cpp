#include "widgets/tables/SweepPage.h"

#include "core/analysis/bandwidth/SweepTables.h"
#include "core/export/TableWriter.h"
#include "widgets/OpenedTrace.h"
#include "widgets/ViewState.h"

#include <QComboBox>

#include <array>

namespace warpline {

SweepPage::SweepPage(ViewState& state) : TablePage(state), m_way(new QComboBox)
{
    m_way->addItems({"Kernels", "Whole program", "Verdicts"});
    m_way->setAccessibleName("Which figures of the sweep are shown");
    addControl(m_way);
    addControl(new QWidget, 1);
    connect(m_way, &QComboBox::currentIndexChanged, this, &SweepPage::refresh);
    connect(&state, &ViewState::openedChanged, this, &SweepPage::catchUp);
}

void SweepPage::showNextWay()
{
    m_way->setCurrentIndex((m_way->currentIndex() + 1) % m_way->count());
}

void SweepPage::showPoint(const std::string& kernel, std::uint64_t size, const std::string& sweep)
{
    const Listing& rows = listing();
    for (std::size_t row = 0; row < rows.size && m_way->currentIndex() == 0; ++row) {
        if (rows.cell(row, 0) == Cell(kernel) && rows.cell(row, 1) == Cell(size) &&
            (rows.columns.back().key != "sweep" || rows.cell(row, rows.columns.size() - 1) == Cell(sweep)))
            showRow(row);
    }
}

Table SweepPage::table() const
{
    constexpr std::array makers{sweepTable, wallTimeTable, verdictTable};
    return makers.at(static_cast<std::size_t>(m_way->currentIndex()))(m_state.opened()->trace->catalog().sweeps);
}

TablePage::Make SweepPage::maker() const
{
    if (!m_state.opened())
        return {};
    return [rows = table(), by = order(), opened = m_state.opened()](const Progress& /*progress*/) {
        Listing listing = Listing::of(rows, by);
        listing.opened = opened;
        return listing;
    };
}

TablePage::Write SweepPage::csvWriter() const
{
    return [rows = table(), by = order()](std::ostream& out, const Progress& /*progress*/) {
        writeTable(out, sorted(rows, by), {Format::Csv});
    };
}

QString SweepPage::whenEmpty() const
{
    return "No kernel ran.";
}

} // namespace warpline
