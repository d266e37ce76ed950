#pragma once

#include "core/base/Compression.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// A small table of numbers and its packed form. Each column is stored as its minimum and as many byte planes as the
/// rest needs, so a constant column costs nothing and the noisy low bytes do not spoil the compression of the others.
class Columns {
public:
    static constexpr std::size_t maxRows = 1U << 16;

    /// The caller must set every value.
    Columns(std::size_t columns, std::size_t rows)
        : m_columns(static_cast<std::uint32_t>(columns)),
          m_rows(static_cast<std::uint32_t>(rows)),
          m_values(std::make_unique_for_overwrite<Values>(columns * stride()))
    {
    }

    /// Reads the first `columns` columns: those that a later release added are skipped, and missing ones are zero.
    static Columns unpack(std::string_view packed, std::size_t columns);
    std::string pack(Effort effort = Effort::Usual) const;

    std::size_t rows() const { return m_rows; }
    std::uint64_t& at(std::size_t column, std::size_t row) { return m_values[(column * stride()) + row]; }
    std::uint64_t at(std::size_t column, std::size_t row) const { return m_values[(column * stride()) + row]; }

    /// Replaces each value with its signed difference from the one above it.
    void takeDifferences(std::size_t column);
    void undoDifferences(std::size_t column);

private:
    using Values = std::uint64_t[]; // NOLINT(modernize-avoid-c-arrays): a vector would zero them first.

    /// Full blocks have a power of two of rows. Unpadded, all values of a row would compete for one set of the cache.
    std::size_t stride() const { return std::size_t{m_rows} + 8; }
    std::span<std::uint64_t> values(std::size_t column) const { return {m_values.get() + (column * stride()), m_rows}; }

    // Narrower than the values, so that the compiler knows that storing one changes neither.
    std::uint32_t m_columns;
    std::uint32_t m_rows;
    std::unique_ptr<Values> m_values;
};

} // namespace warpline
