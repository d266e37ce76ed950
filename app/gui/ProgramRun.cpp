#include "app/gui/ProgramRun.h"

#include "app/gui/RecordProcess.h"
#include "app/gui/TraceTab.h"
#include "core/model/CommandLine.h"
#include "widgets/Text.h"
#include "widgets/panels/Console.h"

namespace warpline {

ProgramRun::ProgramRun(TraceTab& tab) : QObject(&tab), m_tab(tab) {}

void ProgramRun::showConsole(RecordProcess& process, const std::vector<std::string>& command, bool takesInput)
{
    Console& console = m_tab.showConsole();
    console.begin(plainText(joinCommand(command)), takesInput);
    if (takesInput)
        process.type(console.allTyped());
    connect(&console, &Console::typed, &process, &RecordProcess::type);
    connect(&process, &RecordProcess::printed, &console, &Console::append);
    connect(&process, &RecordProcess::finished, &console, &Console::end);
}

} // namespace warpline
