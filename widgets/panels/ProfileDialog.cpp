#include "widgets/panels/ProfileDialog.h"

#include "core/base/CommandLine.h"
#include "core/base/Error.h"
#include "core/base/Sizes.h"
#include "core/model/ByteFormulas.h"
#include "widgets/Appearance.h"
#include "widgets/Text.h"
#include "widgets/panels/Banner.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStandardPaths>

namespace warpline {
namespace {

/// With ~ for the home folder, as people are used to typing it.
std::string pathIn(const QLineEdit& field, const QString& home = QDir::homePath())
{
    const QString path = field.text().trimmed();
    return (path == "~" || path.startsWith("~/") ? home + path.mid(1) : path).toStdString();
}

std::string absolute(const std::string& path)
{
    return QDir(QString::fromStdString(path)).absolutePath().toStdString();
}

std::vector<std::string> commandIn(const QLineEdit& program, const QLineEdit& arguments, const QString& home)
{
    if (pathIn(program).empty())
        throw Error("Program: choose the program to profile.");
    try {
        std::vector<std::string> command = splitCommand(arguments.text().toStdString());
        command.insert(command.begin(), pathIn(program, home));
        return command;
    } catch (const Error& error) {
        throw Error(std::string("Arguments: ") + error.what() + ".");
    }
}

std::string prefixIn(const QLineEdit& field)
{
    try {
        return joinCommand(splitCommand(field.text().toStdString()));
    } catch (const Error& error) {
        throw Error(std::string("Prefix: ") + error.what() + ".");
    }
}

/// Makes of what people type for a program what a shell would need: `app` is ./app, and a script gets its Python.
void completeProgram(std::vector<std::string>& command, const QDir& folder)
{
    const QString program = QString::fromStdString(command.front());
    const QFileInfo file(folder, program);
    if (!file.exists() && program.contains(' '))
        throw Error("Program: there is no such file. Give only the program here, and the rest under Arguments.");
    if (file.isFile() && !file.isExecutable() && file.suffix() == "py")
        command.insert(command.begin(), "python3");
    else if (file.isFile() && !program.contains('/') && QStandardPaths::findExecutable(program).isEmpty())
        command.front().insert(0, "./");
}

std::vector<std::string> environmentIn(const QPlainTextEdit& field)
{
    std::vector<std::string> entries;
    for (const QString& line : field.toPlainText().split('\n')) {
        const QString entry = line.trimmed();
        if (entry.isEmpty())
            continue;
        if (entry.indexOf('=') < 1 || entry.section('=', 0, 0).contains(' '))
            throw Error("Environment: write NAME=VALUE, not '" + entry.toStdString() + "'.");
        // Taken literally, PATH=$PATH:/more would quietly lose the path.
        if (const QString name = entry.section('=', 0, 0); entry.contains("$" + name) || entry.contains("${" + name))
            throw Error("Environment: $" + name.toStdString() + " is not expanded here; write its value out.");
        entries.push_back(entry.toStdString());
    }
    return entries;
}

/// In the order of their menu.
enum RecordedPart : std::uint8_t { WholeRun, ByTime, ByProfilerApi, InsideRange, OnTrigger, Latest };

constexpr double usualKeep = 30;

double secondsIn(const QLineEdit& field, const std::string& label)
{
    bool isNumber = false;
    const double seconds = field.text().replace(',', '.').toDouble(&isNumber);
    const bool isUsable = isNumber && seconds >= 0.001 && seconds <= 1e9;
    if (!field.text().trimmed().isEmpty() && !isUsable)
        throw Error(label + ": give a number of seconds above zero, or leave it empty.");
    return seconds;
}

QString textOfSeconds(double seconds)
{
    return seconds > 0 ? QString::number(seconds, 'g', 12) : QString();
}

} // namespace

ProfileDialog::ProfileDialog(const ProfileSettings& settings, QWidget* parent)
    : QDialog(parent), m_form(new QFormLayout), m_banner(new Banner), m_environment(new QPlainTextEdit)
{
    setWindowTitle(settings.sweep ? "Sweep over sizes" : "Profile a program");
    addHostFields(settings);
    m_program = addPathField("program", "&Program", "A path, or a command such as python3", Choosing::File);
    m_arguments = addField("arguments", "&Arguments",
                           settings.sweep ? "Write {} where the size goes, here or in the environment"
                                          : "Put quotes around an argument with spaces. $VAR and * are not expanded");
    if (settings.sweep)
        addSweepFields(*settings.sweep);
    m_folder = addPathField("folder", "&Working folder", QDir::currentPath(), Choosing::Folder);
    m_environment->setObjectName("environment");
    m_environment->setPlaceholderText("NAME=VALUE, one on each line");
    m_environment->setTabChangesFocus(true);
    m_environment->setFixedHeight(fontMetrics().height() * 4);
    m_form->addRow("&Environment", m_environment);
    m_input = addPathField("input", "&Input file", settings.sweep ? "None" : "None: type input in the console",
                           Choosing::File);
    m_timeLimit =
        addField("timeLimit", "&Time limit (s)", settings.sweep ? "None; it would hold for each run" : "None");
    addGpuField(settings.gpu);
    if (!settings.sweep) {
        addPartField(settings);
        addTriggerFields(settings);
        addSwitches(settings.switches);
    }
    m_traceFolder = addPathField("traceFolder", "&Save traces in", "", Choosing::Folder);

    if (!settings.command.empty()) {
        m_program->setText(QString::fromStdString(settings.command.front()));
        m_arguments->setText(
            QString::fromStdString(joinCommand({settings.command.begin() + 1, settings.command.end()})));
    }
    m_folder->setText(QString::fromStdString(settings.folder));
    for (const std::string& entry : settings.environment)
        m_environment->appendPlainText(QString::fromStdString(entry));
    m_input->setText(QString::fromStdString(settings.input));
    m_timeLimit->setText(textOfSeconds(settings.timeLimit));
    m_traceFolder->setText(QString::fromStdString(settings.traceFolder));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* run = buttons->addButton("&Run", QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &ProfileDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &ProfileDialog::reject);

    auto* column = new QVBoxLayout(this);
    column->setSizeConstraint(QLayout::SetFixedSize); // It then grows and shrinks with the banner.
    column->addLayout(m_form);
    column->addWidget(m_banner);
    column->addWidget(buttons);
    run->setDefault(true);
    m_arguments->setMinimumWidth(fontMetrics().averageCharWidth() * 80);
    followHost();
    m_program->setFocus();
    m_program->selectAll();
}

QLineEdit* ProfileDialog::addField(const QString& name, const QString& label, const QString& hint)
{
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(hint);
    m_form->addRow(label, field);
    return field;
}

QLineEdit* ProfileDialog::addPathField(const QString& name, const QString& label, const QString& hint,
                                       Choosing choosing)
{
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(hint);
    auto* browse = new QPushButton("Browse…");
    browse->setObjectName("browse");
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [=, this] {
        const QString title = QString(label).remove('&');
        const QString start =
            QDir(QString::fromStdString(pathIn(*m_folder))).filePath(QString::fromStdString(pathIn(*field)));
        const QString path = choosing == Choosing::File ? QFileDialog::getOpenFileName(this, title, start)
                                                        : QFileDialog::getExistingDirectory(this, title, start);
        if (!path.isEmpty())
            field->setText(path);
    });

    auto* row = new QHBoxLayout;
    row->addWidget(field);
    row->addWidget(browse);
    auto* caption = new QLabel(label);
    caption->setBuddy(field);
    m_form->addRow(caption, row);
    return field;
}

void ProfileDialog::addHostFields(const ProfileSettings& settings)
{
    m_host = new QLineEdit(QString::fromStdString(settings.host));
    m_host->setObjectName("host");
    m_host->setPlaceholderText("This machine; or a host, as for ssh");
    m_prefix = new QLineEdit(QString::fromStdString(settings.prefix));
    m_prefix->setObjectName("prefix");
    m_prefix->setPlaceholderText("Optional, such as srun --gpus 1");
    auto* prefixLabel = new QLabel("Prefi&x");
    prefixLabel->setBuddy(m_prefix);
    auto* row = new QHBoxLayout;
    for (QWidget* field : std::initializer_list<QWidget*>{m_host, prefixLabel, m_prefix})
        row->addWidget(field);
    auto* caption = new QLabel("Run &on");
    caption->setBuddy(m_host);
    m_form->addRow(caption, row);
    connect(m_host, &QLineEdit::textChanged, this, &ProfileDialog::followHost);
}

bool ProfileDialog::isForHere() const
{
    return m_host->text().trimmed().isEmpty();
}

void ProfileDialog::followHost()
{
    m_prefix->setEnabled(!isForHere());
    m_folder->setPlaceholderText(isForHere() ? QDir::currentPath() : "Your home folder there");
    for (QPushButton* browse : findChildren<QPushButton*>("browse"))
        browse->setEnabled(isForHere());
    for (int index = 1; index < m_gpu->count(); ++index) {
        const unsigned gpu = m_gpu->itemData(index).toUInt();
        const QString name = gpu < m_gpuNames.size() ? ": " + m_gpuNames[gpu] : " (not visible here)";
        m_gpu->setItemText(index, QString("GPU %1").arg(gpu) + (isForHere() && m_knowsMachine ? name : ""));
    }
    m_banner->setMessages(m_refusal + (isForHere() ? m_problems : QStringList()));
}

void ProfileDialog::addSweepFields(const SweepSettings& sweep)
{
    m_sizes = addField("sizes", "Si&zes", "A range such as 1K:256M:x4 or 1M:8M:+1M, or a list such as 100,200,500");
    m_sizes->setText(QString::fromStdString(sweep.sizes));
    m_sizes->setToolTip(m_sizes->placeholderText() + ". K, M and G are powers of 1024.");
    m_repeats = new QSpinBox;
    m_repeats->setObjectName("repeats");
    m_repeats->setRange(1, 1000);
    m_repeats->setValue(sweep.repeats);
    m_repeats->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    m_form->addRow("R&uns at each size", m_repeats);
    m_formulas =
        addField("bytes", "&Bytes per launch", "From counters; or a formula such as 12*n, or add=12*n; scale=8*n");
    m_formulas->setText(QString::fromStdString(sweep.formulas));
}

SweepSettings ProfileDialog::sweepFor(const ProfileSettings& settings) const
{
    if (!hasSizeMark(settings.command) && !hasSizeMark(settings.environment))
        throw Error("Arguments: write {} where the size goes, here or in the environment.");
    const SweepSettings sweep{m_sizes->text().toStdString(), m_repeats->value(), m_formulas->text().toStdString()};
    std::string field = "Sizes: ";
    try {
        const std::vector<std::uint64_t> sizes = parseSizes(sweep.sizes);
        field = "Bytes per launch: ";
        ByteFormulas(sweep.eachFormula()).check(sizes);
    } catch (const Error& error) {
        throw Error(field + error.what() + ".");
    }
    return sweep;
}

void ProfileDialog::addGpuField(std::optional<unsigned> gpu)
{
    m_gpu = new QComboBox;
    m_gpu->setObjectName("gpu");
    m_gpu->addItem("All that are visible");
    if (gpu) {
        m_gpu->addItem(QString("GPU %1").arg(*gpu), *gpu);
        m_gpu->setCurrentIndex(1);
    }
    m_form->addRow("&GPU", m_gpu);
}

void ProfileDialog::addPartField(const ProfileSettings& settings)
{
    m_part = new QComboBox;
    m_part->setObjectName("part");
    m_part->addItems({"The whole run", "A stretch of time", "Between cudaProfilerStart and Stop",
                      "Inside an NVTX range", "Only when triggered", "Only the latest stretch (flight recorder)"});
    m_partValue = new QLineEdit;
    m_partValue->setObjectName("partValue");
    m_duration = new QLineEdit;
    m_duration->setObjectName("duration");
    auto* after = new QLabel("after (s)");
    auto* lasting = new QLabel("for (s)");
    auto* row = new QHBoxLayout;
    for (QWidget* field : std::initializer_list<QWidget*>{m_part, after, m_partValue, lasting, m_duration})
        row->addWidget(field);
    const auto fitValue = [this, after, lasting](int part) {
        after->setHidden(part != ByTime);
        for (QWidget* field : std::initializer_list<QWidget*>{lasting, m_duration})
            field->setHidden(part != ByTime && part != OnTrigger && part != Latest);
        m_duration->setPlaceholderText(part == ByTime ? "To the end" : QString::number(part == Latest ? usualKeep : 5));
        m_duration->setToolTip(part == Latest ? "It is saved at a trigger, a slow step, a hang and the end"
                                              : "The trace is then saved, and the program runs on");
        m_duration->clear();
        m_partValue->clear();
        m_partValue->setHidden(part != ByTime && part != InsideRange);
        m_partValue->setPlaceholderText(part == ByTime ? "0" : "Its name");
    };
    auto* caption = new QLabel("Re&cord");
    caption->setBuddy(m_part);
    m_form->addRow(caption, row);
    fitValue(WholeRun);
    connect(m_part, &QComboBox::currentIndexChanged, this, fitValue);
    if (settings.isArmed || settings.keep > 0) {
        m_part->setCurrentIndex(settings.isArmed ? OnTrigger : Latest);
        m_duration->setText(textOfSeconds(settings.isArmed ? settings.duration : settings.keep));
    } else if (settings.delay > 0 || settings.duration > 0) {
        m_part->setCurrentIndex(ByTime);
        m_partValue->setText(textOfSeconds(settings.delay));
        m_duration->setText(textOfSeconds(settings.duration));
    } else if (!settings.nvtxRange.empty()) {
        m_part->setCurrentIndex(InsideRange);
        m_partValue->setText(QString::fromStdString(settings.nvtxRange));
    } else if (settings.followsProfilerApi) {
        m_part->setCurrentIndex(ByProfilerApi);
    }
}

void ProfileDialog::addTriggerFields(const ProfileSettings& settings)
{
    m_triggerFile = addField("triggerFile", "Trigger &file", "None; touching such a file is a trigger too");
    m_triggerFile->setText(QString::fromStdString(settings.triggerFile));
    m_slowStep = addField("slowStep", "S&low step", "3 times a usual one; 0 saves none");
    m_slowStep->setText(settings.slowStep ? QString::number(*settings.slowStep) : QString());
    const auto fit = [this](int part) {
        m_form->setRowVisible(m_triggerFile, part == OnTrigger || part == Latest);
        m_form->setRowVisible(m_slowStep, part == Latest);
    };
    fit(m_part->currentIndex());
    connect(m_part, &QComboBox::currentIndexChanged, this, fit);
}

void ProfileDialog::readTriggersInto(ProfileSettings& settings) const
{
    if (!m_triggerFile->isHidden())
        settings.triggerFile = m_triggerFile->text().trimmed().toStdString();
    if (!settings.triggerFile.empty() && !settings.triggerFile.starts_with('/'))
        throw Error("Trigger file: give its full path, or leave it empty.");
    if (m_slowStep->isHidden() || m_slowStep->text().trimmed().isEmpty())
        return;
    bool isNumber = false;
    const double factor = m_slowStep->text().replace(',', '.').toDouble(&isNumber);
    const bool isUsable = isNumber && (factor == 0 || (factor > 1 && factor <= 1e6));
    if (!isUsable)
        throw Error("Slow step: give a factor above 1, or 0 for none.");
    settings.slowStep = factor;
}

void ProfileDialog::readPartInto(ProfileSettings& settings) const
{
    readTriggersInto(settings);
    settings.followsProfilerApi = m_part->currentIndex() == ByProfilerApi;
    if (m_part->currentIndex() == ByTime) {
        settings.delay = m_partValue->text().trimmed() == "0" ? 0 : secondsIn(*m_partValue, "Delay");
        settings.duration = secondsIn(*m_duration, "Duration");
        if (settings.delay == 0 && settings.duration == 0)
            throw Error("Record: give the seconds after which to begin, for how many to record, or both.");
    }
    if (m_part->currentIndex() == Latest)
        settings.keep = m_duration->text().trimmed().isEmpty() ? usualKeep : secondsIn(*m_duration, "Record");
    settings.isArmed = m_part->currentIndex() == OnTrigger;
    if (settings.isArmed) {
        settings.duration = secondsIn(*m_duration, "Record");
        const CaptureSwitches& also = settings.switches;
        for (const auto& [isTicked, name] :
             {std::pair(also.operators, "PyTorch operators"), std::pair(also.samples, "Bandwidth samples"),
              std::pair(also.unifiedMemory, "Unified memory"), std::pair(also.queueTimes, "Queue times")}) {
            if (isTicked)
                throw Error(
                    std::string(name) +
                    " must be recorded from the program's start. Untick that, or record another part of the run.");
        }
    }
    if (m_part->currentIndex() != InsideRange)
        return;
    settings.nvtxRange = m_partValue->text().trimmed().toStdString();
    if (settings.nvtxRange.empty() || !settings.switches.nvtx)
        throw Error("Record: give the name of the range, and leave NVTX switched on.");
}

void ProfileDialog::addSwitches(const CaptureSwitches& switches)
{
    constexpr int perRow = 4;
    auto* grid = new QGridLayout;
    for (const SwitchInfo& each : allSwitches) {
        QCheckBox* box = m_switches.emplace_back(new QCheckBox(plainText(each.label)));
        box->setObjectName(plainText(each.key));
        box->setChecked(switches.*each.member);
        box->setToolTip(plainText(each.help).replace("Leave out", "Record"));
        grid->addWidget(box, grid->count() / perRow, grid->count() % perRow);
    }
    m_form->addRow("Also record", grid);
}

void ProfileDialog::setMachine(const QStringList& gpus, const QStringList& problems)
{
    const QVariant chosen = m_gpu->currentData();
    while (m_gpu->count() > 1)
        m_gpu->removeItem(1);
    for (unsigned index = 0; index < gpus.size(); ++index)
        m_gpu->addItem({}, index);
    // Falling back to all of them would put the program on GPUs that the user had kept it off.
    if (chosen.isValid() && m_gpu->findData(chosen) < 0)
        m_gpu->addItem({}, chosen);
    m_gpu->setCurrentIndex(chosen.isValid() ? m_gpu->findData(chosen) : 0);
    m_problems = problems;
    m_gpuNames = gpus;
    m_knowsMachine = true;
    followHost();
}

ProfileSettings ProfileDialog::settings() const
{
    const QString home = isForHere() ? QDir::homePath() : "~";
    ProfileSettings settings{.command = commandIn(*m_program, *m_arguments, home),
                             .folder = pathIn(*m_folder, home),
                             .environment = environmentIn(*m_environment),
                             .input = pathIn(*m_input, home),
                             .timeLimit = secondsIn(*m_timeLimit, "Time limit"),
                             .traceFolder = absolute(pathIn(*m_traceFolder))};
    if (isForHere()) {
        settings.folder = settings.folder.empty() ? "" : absolute(settings.folder);
        completeProgram(settings.command, QDir(QString::fromStdString(settings.folder)));
    } else {
        settings.host = m_host->text().trimmed().toStdString();
        settings.prefix = prefixIn(*m_prefix);
    }
    if (const QVariant gpu = m_gpu->currentData(); gpu.isValid())
        settings.gpu = gpu.toUInt();
    for (std::size_t index = 0; index < m_switches.size(); ++index)
        settings.switches.*allSwitches[index].member = m_switches[index]->isChecked();
    if (m_sizes)
        settings.sweep = sweepFor(settings);
    else
        readPartInto(settings);
    return settings;
}

void ProfileDialog::accept()
{
    try {
        settings();
        QDialog::accept();
    } catch (const Error& error) {
        m_refusal = {plainText(error.what())};
        followHost();
    }
}

} // namespace warpline
