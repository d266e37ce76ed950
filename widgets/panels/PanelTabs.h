#pragma once

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace warpline {

/// Tabs whose pages can put controls beside the tab bar, which saves a line on a small screen.
class PanelTabs : public QWidget {
    Q_OBJECT

public:
    explicit PanelTabs(QWidget* parent = nullptr);

    void add(const QString& title, QWidget* page, QWidget* controls = nullptr);
    /// Between the tab bar and the pages.
    void addStrip(QWidget* strip);
    void setShown(QWidget* page, bool isShown);
    bool isShown(QWidget* page) const;
    bool hasShownTabs() const;
    void setCurrent(QWidget* page);
    QWidget* current() const;

Q_SIGNALS:
    void currentChanged();

private:
    QTabBar* m_bar;
    QStackedWidget* m_controls;
    QStackedWidget* m_pages;
};

} // namespace warpline
