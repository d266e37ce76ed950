#pragma once

#include <QWidget>

class QLineEdit;
class QToolButton;

namespace warpline {

class SearchBar;
class TimelineView;
class ViewState;

/// The timeline with what stands above it: the search bar, the filter of rows and the overview.
class TimelinePane : public QWidget {
public:
    explicit TimelinePane(ViewState& state, QWidget* parent = nullptr);

    TimelineView& view() const { return *m_view; }
    SearchBar& search() const { return *m_search; }
    void focusFilter();

private:
    void followRows();

    SearchBar* m_search;
    QWidget* m_corner;
    QLineEdit* m_filter;
    QToolButton* m_hidden;
    TimelineView* m_view;
};

} // namespace warpline
