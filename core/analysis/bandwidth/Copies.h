#pragma once

// The bandwidth of a trace's copies against their size.

#include "core/analysis/Table.h"
#include "core/analysis/bandwidth/Fit.h"
#include "core/store/Progress.h"
#include "core/store/Trace.h"

namespace warpline {

/// The copies of a series whose sizes lie within a quarter of an octave.
struct SizePoint {
    std::uint64_t count = 0;
    Event typical;       ///< The one with the median rate.
    double slowRate = 0; ///< The 10th and 90th percentiles, in bytes a second.
    double fastRate = 0;

    double rate() const
    {
        return static_cast<double>(typical.amount) * second / static_cast<double>(typical.duration());
    }
};

/// The copies of one direction and kind of memory, on all GPUs.
struct CopySeries {
    CopyDirection direction = CopyDirection::Unknown;
    std::string memory; ///< "pinned", "pageable", "managed", "device", "peer" or "unknown".
    std::uint64_t count = 0;
    std::vector<SizePoint> points; ///< By size.
    std::optional<TransferFit> fit;
    std::string link;   ///< What bounds it: "PCIe 5.0 ×16". Empty if the trace does not say.
    double ceiling = 0; ///< That link's bytes a second.

    /// "HtoD pinned"
    std::string title() const;
};

/// Takes one pass over the copies, in bounded memory. Those without a size or a duration are left out.
std::vector<CopySeries> copySeriesOf(const Trace& trace, const Progress& progress = {});

/// A row for each series, with its fit.
Table seriesTable(const std::vector<CopySeries>& all);
/// A row for each point, in the order of the series and their points.
Table pointsTable(const std::vector<CopySeries>& all);

} // namespace warpline
