#pragma once

#include "core/store/Overview.h"
#include "widgets/timeline/DrawList.h"
#include "widgets/timeline/RowLayout.h"
#include "widgets/timeline/TimeAxis.h"

#include <QFontMetrics>

#include <unordered_map>

namespace warpline {

class Trace;

/// Draws lanes for one frame. An event that is wide enough becomes a bar with its name. The others are summed for
/// each pixel column, which gets a pale mark however little it holds, filled as high as it is busy.
class BarPainter {
public:
    BarPainter(const Trace& trace, const TimeAxis& axis, const Metrics& metrics, DrawList::Layer& layer);

    void drawLane(std::span<const Span> spans, int top);

private:
    struct Look {
        QRgb color = 0;
        std::string_view label;
    };
    struct Column {
        double busy = 0;           ///< From 0 to 1.
        double weight = -1;        ///< The largest share that one span has in it; below 0 if it is empty.
        SignatureId signature = 0; ///< Of that span.
    };

    const Look& lookOf(SignatureId id);
    void drawBar(const Span& span, QRect lane);
    void addToColumns(const Span& span);
    void drawColumns(QRect lane);

    const Trace& m_trace;
    TimeAxis m_axis;
    const Metrics& m_metrics;
    DrawList::Layer& m_layer;
    QFontMetrics m_text;
    std::unordered_map<SignatureId, Look> m_looks;
    std::vector<Column> m_columns;
};

} // namespace warpline
