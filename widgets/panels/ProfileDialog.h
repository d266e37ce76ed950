#pragma once

#include "widgets/panels/ProfileSettings.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace warpline {

class Banner;

/// Asks what to profile or to sweep. It stays open, and says why, while something in it cannot be understood.
class ProfileDialog : public QDialog {
    Q_OBJECT

public:
    explicit ProfileDialog(const ProfileSettings& settings, QWidget* parent = nullptr);

    /// The GPUs that may be used, by index, and what stands in the way of recording. They take a moment to find.
    void setMachine(const QStringList& gpus, const QStringList& problems);

    /// Throws an Error that names the field at fault.
    ProfileSettings settings() const;
    void accept() override;

private:
    enum class Choosing { File, Folder };

    QLineEdit* addField(const QString& name, const QString& label, const QString& hint);
    QLineEdit* addPathField(const QString& name, const QString& label, const QString& hint, Choosing choosing);
    void addHostFields(const ProfileSettings& settings);
    bool isForHere() const;
    void followHost();
    void addSweepFields(const SweepSettings& sweep);
    SweepSettings sweepFor(const ProfileSettings& settings) const;
    void addGpuField(std::optional<unsigned> gpu);
    void addPartField(const ProfileSettings& settings);
    void addTriggerFields(const ProfileSettings& settings);
    void readTriggersInto(ProfileSettings& settings) const;
    void readPartInto(ProfileSettings& settings) const;
    void addSwitches(const CaptureSwitches& switches);

    QFormLayout* m_form;
    Banner* m_banner;
    QStringList m_refusal; ///< Why the last Run was refused, if it was.
    QStringList m_problems;
    QStringList m_gpuNames;
    bool m_knowsMachine = false;
    QLineEdit* m_host = nullptr;
    QLineEdit* m_prefix = nullptr;
    QLineEdit* m_program = nullptr;
    QLineEdit* m_arguments = nullptr;
    QLineEdit* m_sizes = nullptr; ///< This and the next two only for a sweep.
    QSpinBox* m_repeats = nullptr;
    QLineEdit* m_formulas = nullptr;
    QLineEdit* m_folder = nullptr;
    QPlainTextEdit* m_environment = nullptr;
    QLineEdit* m_input = nullptr;
    QLineEdit* m_timeLimit = nullptr;
    QComboBox* m_gpu = nullptr;
    QComboBox* m_part = nullptr; ///< This and the next four only for a profile.
    QLineEdit* m_partValue = nullptr;
    QLineEdit* m_duration = nullptr;
    QLineEdit* m_triggerFile = nullptr;
    QLineEdit* m_slowStep = nullptr;
    std::vector<QCheckBox*> m_switches;
    QLineEdit* m_traceFolder = nullptr;
};

} // namespace warpline
