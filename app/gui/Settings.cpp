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

ProfileSettings Settings::profile() const
{
    const auto text = [&](const char* key) { return m_store.value(key).toString().toStdString(); };
    ProfileSettings profile{.command = toWords(m_store.value("profile/command").toStringList()),
                            .folder = text("profile/folder"),
                            .environment = toWords(m_store.value("profile/environment").toStringList()),
                            .input = text("profile/input"),
                            .timeLimit = m_store.value("profile/time-limit").toDouble(),
                            .traceFolder = text("profile/trace-folder")};
    bool isNumber = false;
    if (const unsigned gpu = m_store.value("profile/gpu").toUInt(&isNumber); isNumber)
        profile.gpu = gpu;
    for (const SwitchInfo& each : allSwitches)
        profile.switches.*each.member = m_store.value(keyOf(each), profile.switches.*each.member).toBool();
    if (profile.traceFolder.empty())
        profile.traceFolder = QDir::home().filePath("warpline-traces").toStdString();
    return profile;
}

void Settings::setProfile(const ProfileSettings& profile)
{
    m_store.setValue("profile/command", toQt(profile.command));
    m_store.setValue("profile/folder", QString::fromStdString(profile.folder));
    m_store.setValue("profile/environment", toQt(profile.environment));
    m_store.setValue("profile/input", QString::fromStdString(profile.input));
    m_store.setValue("profile/time-limit", profile.timeLimit);
    m_store.setValue("profile/gpu", profile.gpu ? QString::number(*profile.gpu) : "all");
    m_store.setValue("profile/trace-folder", QString::fromStdString(profile.traceFolder));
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
