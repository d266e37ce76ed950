#pragma once

#include "core/analysis/path/Simulation.h"
#include "core/present/tables/TableWriter.h"

namespace warpline {

struct WhatIf {
    struct Faster {
        std::string pattern; ///< As the user wrote it.
        NameTest names;
        double factor = 1;
    };

    std::vector<Faster> faster;
    bool graphs = false;
    bool noWaits = false;
    bool noHost = false;
    bool pinned = false;
    bool noProfiler = false;
};

struct WhatIfAnswer : Prediction {
    std::vector<std::string> assumptions;
    std::string headline;
};

/// Throws if there is no GPU work, or a pattern matches nothing.
WhatIfAnswer answerTo(const WhatIf& question, const Simulation& simulation);

/// One row.
Table whatIfTable(const WhatIfAnswer& answer);
void writeWhatIf(std::ostream& out, const WhatIfAnswer& answer, const OutputOptions& options);

} // namespace warpline
