#pragma once

#include <QFont>

#include <set>
#include <vector>

namespace warpline {

struct OpenedTrace;

/// The timeline's sizes in device pixels. They follow the font.
struct Metrics {
    /// `scale` is device pixels for each of Qt's.
    Metrics(const QFont& baseFont, double scale);

    QFont font;
    int hairline = 1;
    int padding = 0;
    int indent = 0;
    int laneHeight = 0;
    int rulerHeight = 0;
    int headerWidth = 0;
    int baseline = 0; ///< From the top of a lane.
};

struct PlacedRow {
    std::size_t row = 0; ///< Index in OpenedTrace::rows.
    int top = 0;         ///< From the top of the first row.
    int lanes = 1;
    bool hasChildren = false;
    bool isFolded = false;
};

/// Where the rows that are not folded away lie.
class RowLayout {
public:
    /// Deeper nesting than this is nearly always ranges that were never closed.
    static constexpr int mostLanes = 32;

    RowLayout(const OpenedTrace& opened, const std::set<std::size_t>& folded, int laneHeight);

    const std::vector<PlacedRow>& rows() const { return m_rows; }
    int height() const { return m_height; }
    /// Null outside the rows.
    const PlacedRow* rowAt(int y) const;

private:
    std::vector<PlacedRow> m_rows;
    int m_height = 0;
};

} // namespace warpline
