#pragma once

#include "widgets/timeline/DrawList.h"
#include "widgets/timeline/RowLayout.h"
#include "widgets/timeline/TimeAxis.h"

#include <memory>

namespace warpline {

struct Selection;

/// All that one frame of the timeline depends on, in device pixels. A copy can be drawn on any thread.
struct Scene {
    std::shared_ptr<const OpenedTrace> opened;
    std::shared_ptr<const RowLayout> layout;
    std::shared_ptr<const Selection> selection; ///< May be null.
    Metrics metrics;
    TimeRange range;
    QSize size;
    int scroll = 0;

    TimeAxis axis() const { return {range, metrics.headerWidth, std::max(size.width() - metrics.headerWidth, 1)}; }
    int topOf(const PlacedRow& row) const { return metrics.rulerHeight + row.top - scroll; }
    /// Null over the ruler and below the last row.
    const PlacedRow* rowAt(int y) const
    {
        return y < metrics.rulerHeight ? nullptr : layout->rowAt(y - metrics.rulerHeight + scroll);
    }

    /// Reads the trace. Costs O(pixels), however many events are in view.
    DrawList draw() const;
};

} // namespace warpline
