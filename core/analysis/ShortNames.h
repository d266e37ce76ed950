#pragma once

#include "core/model/Event.h"

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpline {

class Trace;

/// For each of some distinct C++ names, the bare function and as few words of the rest as tell it from the others:
/// `elementwise_kernel<FillFunctor>`. No two results are the same.
std::vector<std::string> shortenApart(const std::vector<std::string_view>& names);

/// The short names of a trace's kernels.
class ShortNames {
public:
    explicit ShortNames(const Trace& trace);

    /// Any other name comes back as it is.
    std::string_view of(std::string_view name) const;

private:
    std::unordered_map<std::string_view, std::string> m_names; ///< The keys point into the trace.
};

} // namespace warpline
