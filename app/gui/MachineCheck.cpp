#include "app/gui/MachineCheck.h"

#include "core/model/Installation.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace warpline {

MachineCheck::MachineCheck(QObject* parent) : QObject(parent)
{
    connect(&m_doctor, &QProcess::finished, this, &MachineCheck::readAnswer);
}

MachineCheck::~MachineCheck()
{
    m_doctor.disconnect();
    m_doctor.kill();
    m_doctor.waitForFinished();
}

void MachineCheck::request()
{
    if (m_isKnown)
        Q_EMIT checked(m_gpus, m_problems);
    else if (m_doctor.state() == QProcess::NotRunning)
        m_doctor.start(QString::fromStdString(pathOf(Part::CommandLine)), {"doctor", "--quick", "--format", "json"});
}

void MachineCheck::readAnswer()
{
    const QJsonObject answer = QJsonDocument::fromJson(m_doctor.readAllStandardOutput()).object();
    for (const auto gpu : answer["gpus"].toArray())
        m_gpus.append(gpu.toObject()["name"].toString());
    for (const auto entry : answer["checks"].toArray()) {
        const QJsonObject check = entry.toObject();
        // A problem without a remedy only follows from another.
        if (check["verdict"] == "problem" && check["remedy"].isString())
            m_problems.append(
                QString("%1: %2. %3")
                    .arg(check["title"].toString(), check["finding"].toString(), check["remedy"].toString()));
    }
    m_isKnown = true;
    request();
}

} // namespace warpline
