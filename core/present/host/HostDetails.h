#pragma once

#include "core/analysis/host/Blame.h"
#include "core/present/Details.h"

namespace warpline {

Details describeHostSample(const Trace& trace, const Event& sample);

/// For a bar of a flame chart.
Details describeHostFunction(const Trace& trace, const Event& bar);

/// What samples say of a gap.
std::vector<Details::Group> describeBlame(const Trace& trace, const std::vector<HostBlame>& blames);

/// What a bar of a flame chart is labelled with.
std::string labelOfHostFunction(const Trace& trace, const Signature& bar);

} // namespace warpline
