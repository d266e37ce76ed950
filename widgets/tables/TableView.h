#pragma once

#include "widgets/tables/Listing.h"

#include <QTableView>

#include <memory>

namespace warpline {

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

} // namespace warpline
