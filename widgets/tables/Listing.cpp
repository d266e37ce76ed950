#include "widgets/tables/Listing.h"

namespace warpline {
namespace {

/// With `isNumbered`, each row ends with its place in the table.
std::vector<Table::Row> sortedRows(const Table& table, Order order, bool isNumbered = false)
{
    std::vector<Table::Row> rows;
    table.visitRows([&](const Table::Row& row) {
        rows.push_back(row);
        if (isNumbered)
            rows.back().emplace_back(std::uint64_t{rows.size() - 1});
        return true;
    });
    const auto column =
        static_cast<std::size_t>(std::ranges::find(table.columns, order.key, &Column::key) - table.columns.begin());
    if (column < table.columns.size())
        std::ranges::stable_sort(rows, [&](const Table::Row& a, const Table::Row& b) {
            return order.isDescending ? b[column] < a[column] : a[column] < b[column];
        });
    return rows;
}

} // namespace

Table sorted(const Table& table, Order order)
{
    return Table::of(table.columns, sortedRows(table, order), table.whenEmpty);
}

Listing Listing::of(const Table& table, Order order, const std::vector<Event>& events)
{
    std::vector<Table::Row> rows = sortedRows(table, order, !events.empty());
    Listing listing{.size = std::min(rows.size(), mostRows), .total = rows.size()};
    rows.resize(listing.size);
    if (!events.empty()) {
        std::vector<Event> inOrder(rows.size());
        std::ranges::transform(rows, inOrder.begin(),
                               [&](const Table::Row& row) { return events.at(std::get<std::uint64_t>(row.back())); });
        listing.events = std::make_shared<const std::vector<Event>>(std::move(inOrder));
    }
    std::vector<std::size_t> places;
    for (const bool wantsName : {events.empty(), !events.empty()}) {
        for (std::size_t place = 0; place < table.columns.size(); ++place) {
            if (const Column& column = table.columns[place];
                !column.title.empty() && (column.unit == Unit::Name) == wantsName) {
                listing.columns.push_back(column);
                places.push_back(place);
            }
        }
    }
    listing.cell = [all = std::move(rows), places](std::size_t row, std::size_t column) {
        return all[row][places[column]];
    };
    return listing;
}

} // namespace warpline
