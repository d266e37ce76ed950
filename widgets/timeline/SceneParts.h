#pragma once

// The layers of a frame apart from its bars. None of them reads the trace's file.

#include "widgets/timeline/Scene.h"

namespace warpline {

struct Ticks {
    explicit Ticks(const Scene& scene);

    QString label(Time time) const;

    Time step = 1;
    std::vector<Time> times; ///< As many as there is room to label.
    Time magnitude = 0;
};

/// The rows in view of the pinned or the scrolling part, and where that lies.
struct Zone {
    QRect area;
    std::span<const PlacedRow> rows;
};

/// An empty one for that area, without the rows' headers.
inline DrawList::Layer layerOfBars(const Scene& scene, QRect area)
{
    return {area.adjusted(scene.metrics.headerWidth, 0, 0, 0)};
}

DrawList::Layer drawRows(const Scene& scene, const Zone& zone, const Ticks& ticks);
DrawList::Layer drawRuler(const Scene& scene, const Ticks& ticks);
DrawList::Layer drawIncidents(const Scene& scene);
/// Strips for each zone, and then the lines between them.
std::vector<DrawList::Layer> drawPath(const Scene& scene, std::span<const Zone> zones);
/// Outlines for each zone, and then the lines of the launch.
std::vector<DrawList::Layer> drawSelection(const Scene& scene, std::span<const Zone> zones);

} // namespace warpline
