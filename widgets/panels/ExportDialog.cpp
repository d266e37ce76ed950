#include "widgets/panels/ExportDialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace warpline {
namespace {

constexpr int narrowestExport = 400;
constexpr int lowestExport = 200;
constexpr int largestExport = 8000;

} // namespace

ExportDialog::ExportDialog(std::vector<ExportSubject> subjects, QWidget* parent)
    : QDialog(parent),
      m_subjects(std::move(subjects)),
      m_subject(new QComboBox),
      m_width(new QSpinBox),
      m_height(new QSpinBox),
      m_scale(new QComboBox)
{
    setWindowTitle("Export a picture");
    for (const ExportSubject& subject : m_subjects)
        m_subject->addItem(subject.title);
    m_width->setObjectName("width");
    m_width->setRange(narrowestExport, largestExport);
    m_height->setMaximum(largestExport);
    for (QSpinBox* side : {m_width, m_height}) {
        side->setSuffix(" px");
        side->setSingleStep(100);
    }
    m_scale->setObjectName("scale");
    m_scale->addItems({"1×", "2×", "3×", "4×"});
    m_scale->setToolTip("Multiplies a PNG's pixels, and keeps its layout. 3× suits print.");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* save = buttons->addButton("&Save as PNG, SVG or PDF…", QDialogButtonBox::AcceptRole);
    connect(buttons->addButton("&Copy", QDialogButtonBox::ActionRole), &QPushButton::clicked, this, [this] {
        m_toClipboard = true;
        accept();
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_subject, &QComboBox::currentIndexChanged, this, &ExportDialog::showSubject);

    auto* form = new QFormLayout(this);
    form->addRow("&Picture of", m_subject);
    form->addRow("&Width", m_width);
    form->addRow("&Height", m_height);
    form->addRow("Sc&ale", m_scale);
    form->addRow(buttons);
    save->setDefault(true);
    showSubject();
}

void ExportDialog::showSubject()
{
    const ExportSubject& subject = m_subjects[static_cast<std::size_t>(m_subject->currentIndex())];
    m_height->setMinimum(subject.size.height() == 0 ? 0 : lowestExport);
    m_height->setSpecialValueText(subject.size.height() == 0 ? "As the rows need" : "");
    m_width->setValue(subject.size.width());
    m_height->setValue(subject.size.height());
    m_scale->setCurrentIndex(static_cast<int>(subject.scale) - 1);
}

ExportChoice ExportDialog::choice() const
{
    ExportSubject subject = m_subjects[static_cast<std::size_t>(m_subject->currentIndex())];
    subject.size = {m_width->value(), m_height->value() == 0 ? 0 : std::max(m_height->value(), lowestExport)};
    return {subject, m_scale->currentIndex() + 1.0, m_toClipboard};
}

} // namespace warpline
