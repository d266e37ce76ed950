#include "widgets/tables/CompareTab.h"

#include "core/analysis/steps/StepRange.h"
#include "core/import/OpenTrace.h"
#include "core/present/steps/StepChanges.h"
#include "core/present/tables/Comparison.h"
#include "core/present/tables/TableWriter.h"
#include "widgets/Navigation.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/ViewState.h"
#include "widgets/charts/TwoStepsChart.h"

#include <QComboBox>
#include <QFileInfo>
#include <QMenu>
#include <QToolButton>

#include <fmt/ranges.h>

#include <mutex>

namespace warpline {
namespace {

/// The other trace has something else at those times.
bool isMeasured(const TracePart& scope)
{
    return scope.from && scope.steps.empty();
}

Listing listingOfChanges(const StepComparison& comparison, StepGrouping by, Order order)
{
    std::vector<Event> examples{Event()};
    for (const StepChange& change : comparison.changes)
        examples.push_back(change.sides[1].example.value_or(Event()));
    return Listing::of(stepChangesTable(comparison, by), order, examples);
}

Listing listingOfTwoSteps(const StepComparison& comparison, const Trace& before, const OpenedTrace& after)
{
    std::array<StepPicture, 2> steps{{{"Before"}, {"After"}}};
    for (const std::size_t side : {0U, 1U}) {
        const TimeRange typical = comparison.typical.at(side);
        steps.at(side).length = typical.duration();
        for (const Event& work : comparison.work.at(side))
            steps.at(side).add(after, side == 0 ? before : *after.trace, work,
                               {work.start - typical.start, work.end - typical.start});
    }
    std::vector<std::string> sentences = differencesOfMachines(before, *after.trace);
    sentences.push_back(sentenceOn(comparison));
    return {.events = std::make_shared<const std::vector<Event>>(comparison.work[1]),
            .chart = std::make_shared<const Chart>(twoStepsChart(plainText(fmt::to_string(fmt::join(sentences, " "))),
                                                                 std::move(steps), comparison.matches))};
}

} // namespace

/// The trace to compare with. A file is opened by the first job that needs it.
class CompareTab::Baseline {
public:
    explicit Baseline(Candidate candidate) : m_candidate(std::move(candidate)) {}

    /// The same steps as of the other.
    std::shared_ptr<const Trace> trace(const TracePart& part, const Progress& progress)
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_candidate.trace)
            m_candidate.trace = openTrace(m_candidate.name.toStdString(), progress);
        try {
            return part.steps.empty() ? m_candidate.trace : partOf(m_candidate.trace, part);
        } catch (const Error& error) {
            throw Error(m_candidate.name.toStdString() + ": " + error.what());
        }
    }

private:
    Candidate m_candidate;
    std::mutex m_mutex;
};

CompareTab::CompareTab(ViewState& state, std::function<std::vector<Candidate>()> others)
    : TableTab(state), m_chooser(new QToolButton), m_way(new QComboBox)
{
    auto* menu = new QMenu(m_chooser);
    m_chooser->setText("Compare with…");
    m_chooser->setMenu(menu);
    m_chooser->setPopupMode(QToolButton::InstantPopup);
    addControl(m_chooser);
    addControl(m_way);
    addControl(new QWidget, 1);
    m_way->addItems({"Whole runs", "A step, by kernel", "A step, by operator", "A step, by range", "A step's idle time",
                     "The two steps"});
    m_way->setAccessibleName("What is compared");
    connect(m_way, &QComboBox::currentIndexChanged, this, [this] {
        setOrder({});
        refresh();
    });
    connect(this, &TableView::rowChosen, this, [this](std::size_t row) {
        if (listing().events && row < listing().events->size() && listing().events->at(row) != Event())
            zoomTo(m_state, m_state.scoped(), listing().events->at(row));
    });
    connect(menu, &QMenu::aboutToShow, this, [this, menu, list = std::move(others)] {
        menu->clear();
        for (const Candidate& other : list()) {
            // The menu must not keep a closed trace in memory.
            menu->addAction(
                QString(other.name).replace("&", "&&"), this,
                [this, name = other.name, trace = std::weak_ptr(other.trace)] { compareWith({name, trace.lock()}); });
        }
        menu->addAction("A file…", this, &CompareTab::fileWanted);
    });
    connect(&state, &ViewState::scopedChanged, this, [this](bool isSameRun) { isSameRun ? catchUp() : refresh(); });
}

void CompareTab::askForBaseline()
{
    m_chooser->menu()->popup(m_chooser->mapToGlobal(m_chooser->rect().bottomLeft()));
}

void CompareTab::compareWith(const Candidate& baseline)
{
    m_baseline = std::make_shared<Baseline>(baseline);
    const QString name = fontMetrics().elidedText(QFileInfo(baseline.name).fileName(), Qt::ElideMiddle,
                                                  20 * fontMetrics().averageCharWidth());
    m_chooser->setText("Before: " + QString(name).replace("&", "&&") + "  ");
    m_chooser->setToolTip(baseline.name.toHtmlEscaped().prepend("<qt>"));
    m_chooser->setMinimumWidth(m_chooser->sizeHint().width());
    refresh();
}

std::optional<StepGrouping> CompareTab::grouping() const
{
    const int way = m_way->currentIndex();
    return way == 0 ? std::nullopt : std::optional(static_cast<StepGrouping>((way - 1) % std::ssize(stepGroupingKeys)));
}

void CompareTab::showNextWay()
{
    m_way->setCurrentIndex((m_way->currentIndex() + 1) % m_way->count());
}

TableTab::Make CompareTab::maker() const
{
    if (!m_baseline || !m_state.scoped() || isMeasured(m_state.scope()))
        return {};
    return [baseline = m_baseline, part = m_state.scope(), after = m_state.scoped(), chosen = grouping(),
            isChart = m_way->currentIndex() + 1 == m_way->count(), by = order()](const Progress& progress) {
        const std::shared_ptr<const Trace> before = baseline->trace(part, progress);
        Listing listing;
        if (!chosen)
            listing = Listing::of(comparisonTable(*before, *after->trace), by);
        else if (const StepComparison steps = compareSteps(*before, *after->trace, *chosen, progress); isChart)
            listing = listingOfTwoSteps(steps, *before, *after);
        else
            listing = listingOfChanges(steps, *chosen, by);
        listing.opened = after;
        return listing;
    };
}

TableTab::Write CompareTab::csvWriter() const
{
    if (!maker())
        return {};
    return [baseline = m_baseline, part = m_state.scope(), after = m_state.scoped()->trace, chosen = grouping(),
            by = order()](std::ostream& out, const Progress& progress) {
        const std::shared_ptr<const Trace> before = baseline->trace(part, progress);
        const Table table = chosen ? stepChangesTable(compareSteps(*before, *after, *chosen, progress), *chosen)
                                   : comparisonTable(*before, *after);
        writeTable(out, sorted(table, by), {Format::Csv});
    };
}

QString CompareTab::whenEmpty() const
{
    if (m_baseline && isMeasured(m_state.scope()))
        return "A measured stretch is of this trace alone. Choose steps in the Steps tab to compare those, or show "
               "all.";
    return m_baseline ? "Neither trace has any calls or work."
                      : "Choose an earlier trace under “Compare with…” to list what has changed in this one, the "
                        "largest change first.";
}

} // namespace warpline
