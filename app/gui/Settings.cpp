#include "app/gui/Settings.h"

#include "widgets/Text.h"

#include <QDir>
#include <QStandardPaths>

namespace warpline {
namespace {

constexpr qsizetype recentFilesKept = 8;

QStringList toQt(const std::vector<std::string>& words)
{
    QStringList list;
    for (const std::string& word : words)
        list.append(QString::fromStdString(word));
    return list;
}

QString keyOf(const SwitchInfo& info)
{
    return "record/" + plainText(info.key);
}

} // namespace

QString Settings::usualPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/warpline/warpline.ini";
}

ProfileSettings Settings::targetIn(const QString& group) const
{
    const auto text = [&](const QString& key) { return m_store.value(key).toString().toStdString(); };
    ProfileSettings profile{.command = toWords(m_store.value(group + "/command").toStringList()),
                            .folder = text(group + "/folder"),
                            .environment = toWords(m_store.value(group + "/environment").toStringList()),
                            .input = text(group + "/input"),
                            .timeLimit = m_store.value(group + "/time-limit").toDouble(),
                            .traceFolder = text("profile/trace-folder"),
                            .host = text(group + "/host"),
                            .prefix = text(group + "/prefix")};
    bool isNumber = false;
    if (const unsigned gpu = m_store.value(group + "/gpu").toUInt(&isNumber); isNumber)
        profile.gpu = gpu;
    if (profile.traceFolder.empty())
        profile.traceFolder = QDir::home().filePath("warpline-traces").toStdString();
    return profile;
}

ProfileSettings Settings::profile() const
{
    ProfileSettings profile = targetIn("profile");
    profile.delay = m_store.value("profile/delay").toDouble();
    profile.duration = m_store.value("profile/duration").toDouble();
    profile.isArmed = m_store.value("profile/armed").toBool();
    profile.keep = m_store.value("profile/keep").toDouble();
    profile.triggerFile = m_store.value("profile/trigger-file").toString().toStdString();
    if (const QString factor = m_store.value("profile/slow-step").toString(); !factor.isEmpty())
        profile.slowStep = factor.toDouble();
    profile.followsProfilerApi = m_store.value("profile/profiler-api").toBool();
    profile.nvtxRange = m_store.value("profile/nvtx-range").toString().toStdString();
    for (const SwitchInfo& each : allSwitches)
        profile.switches.*each.member = m_store.value(keyOf(each), profile.switches.*each.member).toBool();
    return profile;
}

ProfileSettings Settings::sweep() const
{
    ProfileSettings profile = targetIn(m_store.contains("sweep/command") ? "sweep" : "profile");
    SweepSettings& sweep = profile.sweep.emplace();
    sweep = {m_store.value("sweep/sizes", QString::fromStdString(sweep.sizes)).toString().toStdString(),
             m_store.value("sweep/repeats", sweep.repeats).toInt(),
             m_store.value("sweep/bytes").toString().toStdString()};
    return profile;
}

void Settings::setProfile(const ProfileSettings& profile)
{
    const QString group = profile.sweep ? "sweep" : "profile";
    m_store.setValue(group + "/command", toQt(profile.command));
    m_store.setValue(group + "/folder", QString::fromStdString(profile.folder));
    m_store.setValue(group + "/environment", toQt(profile.environment));
    m_store.setValue(group + "/input", QString::fromStdString(profile.input));
    m_store.setValue(group + "/host", QString::fromStdString(profile.host));
    m_store.setValue(group + "/prefix", QString::fromStdString(profile.prefix));
    m_store.setValue(group + "/time-limit", profile.timeLimit);
    m_store.setValue(group + "/gpu", profile.gpu ? QString::number(*profile.gpu) : "all");
    m_store.setValue("profile/trace-folder", QString::fromStdString(profile.traceFolder));
    if (profile.sweep) {
        m_store.setValue("sweep/sizes", QString::fromStdString(profile.sweep->sizes));
        m_store.setValue("sweep/repeats", profile.sweep->repeats);
        m_store.setValue("sweep/bytes", QString::fromStdString(profile.sweep->formulas));
        return;
    }
    m_store.setValue("profile/delay", profile.delay);
    m_store.setValue("profile/duration", profile.duration);
    m_store.setValue("profile/armed", profile.isArmed);
    m_store.setValue("profile/keep", profile.keep);
    m_store.setValue("profile/trigger-file", QString::fromStdString(profile.triggerFile));
    m_store.setValue("profile/slow-step", profile.slowStep ? QString::number(*profile.slowStep) : QString());
    m_store.setValue("profile/profiler-api", profile.followsProfilerApi);
    m_store.setValue("profile/nvtx-range", QString::fromStdString(profile.nvtxRange));
    for (const SwitchInfo& each : allSwitches)
        m_store.setValue(keyOf(each), profile.switches.*each.member);
}

QStringList Settings::recentFiles() const
{
    return m_store.value("files/recent").toStringList();
}

void Settings::addRecentFile(const QString& path)
{
    QStringList paths = recentFiles();
    paths.removeAll(path);
    paths.prepend(path);
    m_store.setValue("files/recent", paths.mid(0, recentFilesKept));
}

Appearance Settings::appearance(bool isDesktopDark) const
{
    const int coloring = m_store.value("window/coloring").toInt();
    return {m_store.value("window/dark", isDesktopDark).toBool(),
            coloring >= 0 && coloring <= static_cast<int>(Coloring::ByProcess) ? static_cast<Coloring>(coloring)
                                                                               : Coloring::ByKernel};
}

void Settings::setAppearance(const Appearance& appearance)
{
    m_store.setValue("window/dark", appearance.isDark);
    m_store.setValue("window/coloring", static_cast<int>(appearance.coloring));
}

TabLayout Settings::tabLayout() const
{
    return {m_store.value("window/inspector-width").toInt(), m_store.value("window/tables-height").toInt(),
            m_store.value("window/titles-width").toInt(), m_store.value("window/inspector", true).toBool(),
            m_store.value("window/tables", true).toBool()};
}

void Settings::setTabLayout(const TabLayout& layout)
{
    m_store.setValue("window/inspector-width", layout.inspectorWidth);
    m_store.setValue("window/tables-height", layout.panelHeight);
    m_store.setValue("window/titles-width", layout.headerWidth);
    m_store.setValue("window/inspector", layout.showsInspector);
    m_store.setValue("window/tables", layout.showsPanel);
}

QString Settings::save()
{
    m_store.sync();
    return m_store.status() == QSettings::AccessError
               ? "Your settings cannot be saved: " + m_store.fileName() + " is not writable."
               : "";
}

} // namespace warpline
