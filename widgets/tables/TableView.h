#pragma once

#include "core/analysis/EventList.h"
#include "core/analysis/Table.h"

#include <QTableView>

#include <memory>

namespace warpline {

struct OpenedTrace;

/// The rows that a view shows, made off the GUI thread and never changed.
struct Listing {
    /// Beyond this, nobody scrolls; they sort or filter. The CSV has them all.
    static constexpr std::size_t mostRows = 100'000;

    /// Keeps the columns that have titles, with the name first.
    static Listing of(const Table& table, Order order);

    std::vector<Column> columns;
    std::size_t size = 0;
    std::function<Cell(std::size_t row, std::size_t column)> cell;
    std::uint64_t total = 0;                   ///< With those that are left out.
    std::vector<Event> events;                 ///< If each row is one.
    std::shared_ptr<const OpenedTrace> opened; ///< For short names. May be null.
};

/// Shows a listing. It does not sort, but asks for another.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(QWidget* parent = nullptr);

    const Listing& listing() const;
    /// `note` is shown in place of no rows.
    void setListing(std::shared_ptr<const Listing> listing, const QString& note);
    void setNote(const QString& note);
    Order order() const { return m_order; }
    void setOrder(Order order) { m_order = order; }
    /// Without emitting rowChosen().
    void showRow(std::optional<std::size_t> row);

Q_SIGNALS:
    void orderChanged();
    void rowChosen(std::size_t row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;

    void fitColumns();

    Model* m_model;
    Order m_order;
    QString m_note;
    bool m_isQuiet = false;
};

/// Sorts by one column, keeping the order of equal rows. Does nothing if there is no such column.
Table sorted(const Table& table, Order order);

} // namespace warpline
