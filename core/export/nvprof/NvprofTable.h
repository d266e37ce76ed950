#pragma once

#include "core/export/nvprof/NvprofReport.h"

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline {

/// Writes one table as nvprof lays it out, as text or CSV.
class NvprofTable {
public:
    enum class Kind { Text, Count, Percent, Duration, Size, Rate };
    struct Column {
        std::string_view title;    ///< In text. Without one, the column is only in CSV.
        std::string_view csvTitle; ///< Without one, it is only in text.
        Kind kind = Kind::Text;
        std::size_t width = 0; ///< 0 for the last, which takes what it needs.
    };
    /// A double is nanoseconds, bytes, bytes a second or a percentage, by its column.
    using Value = std::variant<std::monostate, double, std::uint64_t, std::string>;
    using Row = std::vector<Value>;

    NvprofTable(std::ostream& out, const NvprofOptions& options, std::vector<Column> columns);

    /// A column's unit suits the largest value that was shown here before the first write().
    void measure(const Row& row);
    /// The first call writes the titles too.
    void write(const Row& row);
    bool isEmpty() const { return !m_hasBegun; }

    /// A number followed by the unit that suits it, or that the options fix: "4.0000KB". In CSV, `width` is ignored.
    std::string withUnit(double value, Kind kind, std::size_t width) const;

private:
    struct Scale {
        double factor = 1;
        std::string_view name;

        /// Dividing would round some last digits the other way than nvprof does.
        double of(double value) const { return value * (1 / factor); }
    };

    Scale scaleFor(double value, Kind kind) const;
    bool hasUnitRow() const { return m_options.csv || m_options.unit != NvprofUnit::Auto; }
    std::string textOf(const Value& value, std::size_t column) const;
    void writeLine(const std::vector<std::string>& cells);
    void writeTitles();

    std::ostream& m_out;
    NvprofOptions m_options;
    std::vector<Column> m_columns;
    std::vector<double> m_largest;
    bool m_hasBegun = false;
};

/// In quotes, and safe for a terminal and a spreadsheet.
std::string nvprofQuoted(std::string_view text);

} // namespace warpline
