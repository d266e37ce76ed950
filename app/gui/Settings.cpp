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

QString Settings::save()
{
    m_store.sync();
    return m_store.status() == QSettings::AccessError
               ? "Your settings cannot be saved: " + m_store.fileName() + " is not writable."
               : "";
}

} // namespace warpline
