#include "widgets/panels/Inspector.h"

#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/ViewState.h"

namespace warpline {
namespace {

/// A longer name would push the figures out of sight, so it goes below them.
constexpr std::size_t longestTitle = 160;

QString htmlOf(const Details& details, const QString& faint)
{
    QString html = QString("<div style='color:%1'>%2</div>").arg(faint, htmlText(details.kind));
    const std::string name = printable(details.name);
    html += QString("<div style='font-weight:600'>%1</div>").arg(htmlText(elide(name, longestTitle)));
    if (!details.explanation.empty())
        html += QString("<p style='margin:6px 0 0 0'>%1</p>").arg(htmlText(details.explanation));
    html += "<table cellspacing='0' cellpadding='1'>";
    for (const Details::Group& group : details.groups) {
        html += QString("<tr><td colspan='2' style='padding-top:10px; font-weight:600'>%1</td></tr>")
                    .arg(htmlText(group.heading));
        for (const Details::Figure& figure : group.figures) {
            html += QString("<tr><td style='color:%1; white-space:nowrap; padding-right:12px'>%2</td><td>%3</td></tr>")
                        .arg(faint, htmlText(figure.label), htmlText(figure.value));
        }
    }
    html += "</table>";
    if (displayWidth(name) > longestTitle)
        html += QString("<p style='margin:10px 0 0 0; font-weight:600'>Full name</p><div>%1</div>").arg(htmlText(name));
    return html;
}

} // namespace

Inspector::Inspector(const ViewState& state, QWidget* parent) : QTextBrowser(parent), m_state(state)
{
    setFrameShape(NoFrame);
    setAccessibleName("Inspector");
    document()->setDocumentMargin(10);
    connect(&state, &ViewState::openedChanged, this, &Inspector::refresh);
    connect(&state, &ViewState::selectionChanged, this, &Inspector::refresh);
    refresh();
}

QSize Inspector::sizeHint() const
{
    return {fontMetrics().averageCharWidth() * 52, 0};
}

void Inspector::refresh()
{
    const QString faint = palette().color(QPalette::Base).lightness() > 128 ? "#5c6470" : "#a8b0bc";
    if (m_state.selection()) {
        setHtml(htmlOf(m_state.selection()->details, faint));
    } else if (m_state.opened()) {
        Details run = m_state.opened()->details;
        run.explanation = "Click a bar to see its figures. The wheel zooms, and dragging pans.";
        setHtml(htmlOf(run, faint));
    } else {
        setPlainText("No trace is open.");
    }
}

} // namespace warpline
