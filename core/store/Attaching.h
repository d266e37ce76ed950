#pragma once

#include "core/model/Catalog.h"
#include "core/model/Measurement.h"

namespace warpline {

/// Measurements whose readings refer to metrics of their own.
struct NewMeasurements {
    std::vector<Metric> metrics;
    std::vector<Measurement> launches;
};

/// Whether `path` is a Warpline trace that may be written to.
bool takesMeasurements(const std::string& path);

/// Appends them to a trace file, which reads as before if that is cut short. Of a launch that was measured before,
/// what was not measured now stays. Throws if the file no longer holds `run`.
void attach(const std::string& path, const Run& run, const NewMeasurements& added);

/// The index of `metric` in `metrics`, to which it is added if need be.
std::uint32_t indexAmong(std::vector<Metric>& metrics, const Metric& metric);

} // namespace warpline
