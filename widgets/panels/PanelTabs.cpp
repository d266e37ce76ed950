#include "widgets/panels/PanelTabs.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace warpline {

PanelTabs::PanelTabs(QWidget* parent)
    : QWidget(parent), m_bar(new QTabBar), m_controls(new QStackedWidget), m_pages(new QStackedWidget)
{
    m_bar->setDrawBase(false);
    m_bar->setExpanding(false);
    m_bar->setFocusPolicy(Qt::TabFocus);
    m_controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    // The tabs scroll before the controls are cut.
    connect(m_controls, &QStackedWidget::currentChanged, this, [this] {
        const QWidget* controls = m_controls->currentWidget();
        m_controls->setMinimumWidth(controls && controls->layout() ? 52 * fontMetrics().averageCharWidth() : 1);
    });
    auto* top = new QHBoxLayout;
    top->addWidget(m_bar, 0, Qt::AlignBottom);
    top->addWidget(m_controls, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(m_pages, 1);
    connect(m_bar, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
    connect(m_bar, &QTabBar::currentChanged, m_controls, &QStackedWidget::setCurrentIndex);
    connect(m_bar, &QTabBar::currentChanged, this, &PanelTabs::currentChanged);
}

void PanelTabs::add(const QString& title, QWidget* page, QWidget* controls)
{
    m_pages->addWidget(page);
    m_controls->addWidget(controls ? controls : new QWidget);
    m_bar->addTab(title);
}

void PanelTabs::addStrip(QWidget* strip)
{
    auto* column = qobject_cast<QBoxLayout*>(layout());
    column->insertWidget(column->indexOf(m_pages), strip);
}

void PanelTabs::setShown(QWidget* page, bool isShown)
{
    if (const int index = m_pages->indexOf(page); m_bar->isTabVisible(index) != isShown) {
        const int current = m_bar->currentIndex();
        m_bar->setTabVisible(index, isShown);
        m_bar->updateGeometry(); // Later releases of Qt leave it at its old width.
        m_bar->setCurrentIndex(
            current >= 0 && m_bar->isTabVisible(current) ? current : (isShown ? index : m_bar->currentIndex()));
    }
}

bool PanelTabs::isShown(QWidget* page) const
{
    return m_bar->isTabVisible(m_pages->indexOf(page));
}

bool PanelTabs::hasShownTabs() const
{
    for (int index = 0; index < m_bar->count(); ++index) {
        if (m_bar->isTabVisible(index))
            return true;
    }
    return false;
}

void PanelTabs::setCurrent(QWidget* page)
{
    m_bar->setCurrentIndex(m_pages->indexOf(page));
}

QWidget* PanelTabs::current() const
{
    return m_pages->currentWidget();
}

} // namespace warpline
