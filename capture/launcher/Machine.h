#pragma once

// What this machine has for recording. Nothing here creates a CUDA context or looks at a GPU outside
// CUDA_VISIBLE_DEVICES.

#include <optional>
#include <string>
#include <vector>

namespace warpline {

struct VisibleGpu {
    int index = 0; ///< As `record --gpu` takes it.
    std::string name;
    int computeMajor = 0;
    int computeMinor = 0;
};

struct Driver {
    enum class State { Missing, Failing, NoGpu, Ready };

    State state = State::Missing;
    std::string error;   ///< The driver's own name for what went wrong.
    int cudaVersion = 0; ///< The newest that it supports: 13000 for 13.0.
    std::vector<VisibleGpu> gpus;
};

/// Loads and initialises the driver, which takes about half a second.
Driver probeDriver();

struct CuptiLocation {
    std::string path;
    std::string foundThrough; ///< "CUDA_HOME", "nvcc on PATH" and so on.
};

/// Looks in WARPLINE_CUPTI, CUDA_HOME, CUDA_PATH, beside nvcc, in LD_LIBRARY_PATH, in the toolkit that built Warpline
/// and in the usual places, as a target with these additions to its environment would see them.
std::optional<CuptiLocation> findCupti(const std::vector<std::string>& environment = {},
                                       const std::string& program = {});

/// The library of the Compute Sanitizer API, from the same places. Empty if there is none.
std::string findSanitizer(const std::vector<std::string>& environment = {});

/// CUPTI's API version, or why it cannot be had. Call it only if the driver works: CUPTI 13.2 crashes otherwise.
struct CuptiVersion {
    unsigned version = 0;
    std::string error;
};
CuptiVersion probeCupti(const std::string& path);

/// The CUDA release that a CUPTI API version belongs to, in the form of Driver::cudaVersion.
int cudaVersionOfCupti(unsigned version);

enum class CounterAccess { Unknown, Allowed, AdminOnly };
CounterAccess probeCounterAccess();

/// The CUDA_VISIBLE_DEVICES that leaves only the `index`th of the GPUs that `visible` allows. Throws if there is none.
std::string restrictToGpu(const std::optional<std::string>& visible, unsigned index);

} // namespace warpline
