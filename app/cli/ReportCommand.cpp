#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/analysis/Summary.h"
#include "core/export/Report.h"
#include "core/import/OpenTrace.h"

#include <iostream>

namespace warpline {

int run(const ReportRequest& request)
{
    const std::shared_ptr<const Trace> trace = openTrace(request.file);
    OutputOptions output = request.output;
    output.width = terminalWidth();
    reportNamed(request.table).write(std::cout, *trace, output);
    finishOutput();
    // The summary has them in it. No other table may pass for complete when it is not.
    if (request.table != "summary") {
        for (const std::string& warning : summarize(*trace).warnings)
            say(warning);
    }
    return 0;
}

} // namespace warpline
