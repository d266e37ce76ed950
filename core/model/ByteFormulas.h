#pragma once

#include "core/model/Sweep.h"

#include <string_view>

namespace warpline {

/// The value of an expression in `n`, with + - * / ^, brackets, sqrt and log2. Throws an Error that says where it
/// cannot be read.
double evaluateInN(std::string_view expression, double n);

/// The bytes that a launch moves, as the user gives them: "12*n" for all kernels, "add=12*n" for one.
class ByteFormulas {
public:
    /// Throws unless each can be read.
    explicit ByteFormulas(const std::vector<std::string>& texts = {});

    bool empty() const { return m_entries.empty(); }
    /// Throws unless each gives a number of bytes at these sizes.
    void check(const std::vector<std::uint64_t>& sizes) const;
    /// Sets the bytes of each kernel that has a formula.
    void applyTo(SweepStep& step) const;
    /// A sentence for each formula whose kernel is not in the sweep.
    std::vector<std::string> unusedIn(const Sweep& sweep) const;

private:
    struct Entry {
        std::string kernel;
        std::string expression;

        bool names(const std::string& name) const;
        double bytesAt(std::uint64_t size) const;
    };

    std::vector<Entry> m_entries; ///< The one for all kernels is the last.
};

} // namespace warpline
