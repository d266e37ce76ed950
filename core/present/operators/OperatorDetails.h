#pragma once

#include "core/present/Details.h"

namespace warpline {

/// The operator of some work, or the innermost around a call or an operator: its inputs, module, pass and stack. Empty
/// if there is none.
std::vector<Details::Group> describeOperatorOf(const Trace& trace, const Event& event);

/// On a bar of a view of TrackKind::Projection.
std::string labelOfProjection(const Trace& trace, const Signature& bar);
Details describeProjection(const Trace& trace, const Event& bar);

} // namespace warpline
