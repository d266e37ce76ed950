#pragma once

#include "core/model/Event.h"
#include "widgets/charts/Chart.h"

namespace warpline {

class Trace;
struct OpenedTrace;

/// One step, as it was or as it would be.
struct StepPicture {
    struct Bar {
        TimeRange range; ///< From the step's start.
        std::uint32_t stream = 0;
        QRgb color = 0;
        QString name;
    };

    /// The colours and short names are those of `opened`, which may be another trace.
    void add(const OpenedTrace& opened, const Trace& trace, const Event& work, TimeRange range);

    QString title;
    Time length = 0;
    std::vector<Bar> bars;
    bool showsLength = true;
};

/// One above the other, with the longest of the `matches` joined. A point's number is the index of a bar of the lower.
Chart twoStepsChart(const QString& title, std::array<StepPicture, 2> steps,
                    std::vector<std::pair<std::size_t, std::size_t>> matches);

} // namespace warpline
