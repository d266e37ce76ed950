#include "widgets/panels/FindingsTab.h"

#include "widgets/Navigation.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/ViewState.h"

namespace warpline {

FindingsTab::FindingsTab(ViewState& state) : m_state(state)
{
    setFrameShape(NoFrame);
    setAccessibleName("Findings");
    setOpenLinks(false);
    document()->setDocumentMargin(8);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        zoomTo(m_state, m_state.scoped(), m_findings->all.at(link.path().toULong()).example);
    });
    connect(&m_finding, &LatestJob::failed, this, &QTextBrowser::setPlainText);
    connect(&state, &ViewState::appearanceChanged, this, &FindingsTab::present);
    connect(&state, &ViewState::scopedChanged, this, [this] {
        m_finding.cancel();
        m_findings.reset();
        refresh();
    });
}

void FindingsTab::showEvent(QShowEvent* event)
{
    QTextBrowser::showEvent(event);
    refresh();
}

void FindingsTab::refresh()
{
    if (m_findings || !m_finding.isIdle())
        return;
    const bool isFinished = m_state.opened() && !m_state.opened()->isLive;
    setPlainText(isFinished ? "Looking…" : "Findings come when the run has ended.");
    if (isFinished && isVisible())
        m_finding.run([trace = m_state.scoped()->trace](
                          const LatestJob::Checkpoint& checkpoint) { return findingsOf(*trace, checkpoint); },
                      [this](Findings findings) {
                          m_findings = std::move(findings);
                          present();
                      });
}

void FindingsTab::present()
{
    if (!m_findings)
        return;
    const Theme& theme = m_state.appearance().theme();
    const auto faint = [&](const QString& html) {
        return "<span style='color:" + QColor(theme.faintText).name() + "'>" + html + "</span>";
    };
    QString html = QString("<style>a { color:%1; text-decoration:none }</style><div>%2</div><table cellspacing='0' "
                           "style='margin-top:8px'>")
                       .arg(QColor(theme.accent).name(), htmlSentence(m_findings->verdict));
    bool isInStartUp = false;
    for (int index = 0; const Finding& finding : m_findings->all) {
        if (finding.isStartUp() && !std::exchange(isInStartUp, true))
            html += "<tr><td></td><td style='padding-bottom:4px'>" +
                    faint("In start-up, which matters only if runs are this short:") + "</td></tr>";
        const QString title = htmlSentence(finding.title);
        const std::string saving = m_findings->savingOf(finding);
        html += QString("<tr><td style='padding-right:8px'>%1.</td><td style='padding-bottom:9px'><a href='%2'>%3</a> "
                        "&nbsp; %4<br>%5</td></tr>")
                    .arg(QString::number(index + 1), QString::number(index),
                         finding.isStartUp() ? title : "<b>" + title + "</b>",
                         saving.empty() ? "" : htmlSentence("saves " + saving),
                         finding.isStartUp() ? faint(htmlSentence(finding.evidence + " " + finding.remedy))
                                             : htmlSentence(finding.evidence) + " " +
                                                   faint("Saving: " + htmlSentence(finding.arithmetic)) +
                                                   "<br><b>Remedy:</b> " + htmlSentence(finding.remedy));
        ++index;
    }
    setHtml(html + "</table><div>" +
            faint(htmlSentence(m_findings->note()) +
                  (m_findings->all.empty() ? "" : " Click a title to see it on the timeline.")) +
            "</div>");
}

} // namespace warpline
