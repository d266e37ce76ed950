#pragma once

#include "widgets/panels/ProfileSettings.h"

#include <QSettings>

namespace warpline {

/// What the window remembers between runs. Later releases must read these keys: add new ones, never change one.
class Settings {
public:
    /// ~/.config/warpline/warpline.ini
    static QString usualPath();
    explicit Settings(const QString& path) : m_store(path, QSettings::IniFormat) {}

    /// What is missing or makes no sense has its default.
    ProfileSettings profile() const;
    void setProfile(const ProfileSettings& profile);

    /// The newest first.
    QStringList recentFiles() const;
    void addRecentFile(const QString& path);

    /// Writes the changes. If that fails, a sentence that says so.
    QString save();

private:
    QSettings m_store;
};

} // namespace warpline
