#pragma once

#include "core/present/tables/EventList.h"
#include "core/present/tables/Table.h"

#include <memory>

namespace warpline {

struct Chart;
struct OpenedTrace;

/// The rows that a view shows, made off the GUI thread and never changed.
struct Listing {
    /// Beyond this, nobody scrolls; they sort or filter. The CSV has them all.
    static constexpr std::size_t mostRows = 100'000;

    /// Keeps the columns that have titles, with the name first. With an event for each row, it goes last.
    static Listing of(const Table& table, Order order, const std::vector<Event>& events = {});

    std::vector<Column> columns;
    std::size_t size = 0;
    std::function<Cell(std::size_t row, std::size_t column)> cell;
    std::uint64_t total = 0;                   ///< With those that are left out.
    bool startsAtSelection = false;            ///< Rows are left out before the first, too.
    Trace::Events events;                      ///< One for each row. Null if rows are no events.
    std::shared_ptr<const OpenedTrace> opened; ///< For short names. May be null.
    std::shared_ptr<const Chart> chart;        ///< Shown in place of the rows. May be null.
    std::string remark;                        ///< Text in place of the rows. May be empty.
};

/// Sorts by one column, keeping the order of equal rows. Does nothing if there is no such column.
Table sorted(const Table& table, Order order);

} // namespace warpline
