#pragma once

#include "core/model/Track.h"
#include "core/store/Overview.h"
#include "widgets/drawing/DrawList.h"
#include "widgets/drawing/TimeAxis.h"

#include <QFontMetrics>

#include <array>
#include <unordered_map>

namespace warpline {

struct Scene;
struct TraceLane;

/// The start or end of something that is drawn, for the ruler to snap to.
struct Edge {
    Time time = 0;
    int top = 0; ///< Of its lane.
};

/// A colour that was drawn, and what it stands for.
struct Swatch {
    QRgb color = 0;
    std::string meaning;
    double pixels = 0;
};

/// What one pixel column of a lane holds.
struct PixelColumn {
    float busy = 0;    ///< From 0 to 1; above if several lanes were added.
    float weight = -1; ///< The largest share that one span has in it; below 0 if it is empty.
    const Span* heaviest = nullptr;
};

/// Adds a span to the columns that it touches, with `bonus` added to its weight. Its busy time is spread evenly.
void addToColumns(std::span<PixelColumn> columns, const TimeAxis& axis, const Span& span, float bonus = 0);

/// Draws lanes for one frame. An event that is wide enough becomes a bar with its name. The others are summed for
/// each pixel column, which gets a pale mark however little it holds, filled as high as it is busy.
class BarPainter {
public:
    using Lanes = std::span<const TraceLane* const>;

    BarPainter(const Scene& scene, const TimeAxis& axis, DrawList::Layer& layer);

    /// The lanes of one depth, as one.
    void drawBars(Lanes lanes, int top, TrackKind kind);
    /// Any lanes summed in `area`, with no bars and no names.
    void drawSum(Lanes lanes, QRect area);
    /// The amounts of a lane's events, as steps that fill it at their peak.
    void drawLevels(Lanes lanes, int top, const Track& track);

    /// The mean of the samples in each pixel column, filling the lane at their peak.
    void drawSamples(Lanes lanes, int top, const Track& track);

    std::vector<Edge> takeEdges() { return std::move(m_edges); }
    std::vector<Swatch> swatches() const;

private:
    struct Look {
        QRgb color = 0;
        QRgb pale = 0;
        QRgb edge = 0;
        bool isFaded = false;
        bool isOfGraph = false;
        std::string_view name;
        double pixels = 0;
    };

    /// Valid until the next call.
    std::vector<Span>& spansOf(Lanes lanes);
    QRect laneAt(int top) const;
    Look& lookOf(const Span& span);
    Look newLook(const Span& span, bool isOnPath) const;
    void drawBar(const Span& span, Time clearUntil, int top, TrackKind kind);
    QString fitted(const QString& label, int width);
    void gather(const Span& span);
    void drawColumns(QRect lane);

    const Scene& m_scene;
    TimeAxis m_axis;
    DrawList::Layer& m_layer;
    QFontMetrics m_text;
    int m_ellipsisWidth;
    std::array<double, 128> m_letterWidths{};        ///< 0 until it is needed.
    std::unordered_map<std::uint64_t, Look> m_looks; ///< By signature, and by track where that decides the colour.
    std::array<std::pair<std::uint64_t, Look*>, 1024> m_recentLooks{}; ///< A look is asked for at every column.
    /// Such a bar has the signature of its first node, which need not be the same each time.
    bool m_drawsGraphs = false;
    std::vector<Span> m_spans;
    std::vector<PixelColumn> m_columns;
    std::vector<std::pair<int, const Look*>> m_barStarts; ///< In the lane that is being drawn.
    std::vector<Edge> m_edges;
};

} // namespace warpline
