#pragma once

#include "core/model/Event.h"

#include <cuda.h>

#include <functional>
#include <optional>
#include <string>

namespace warpline {

struct LaunchPlace {
    CUdevice device = 0;
    std::string gpu; ///< Its name.
};

/// The arguments of one of the driver's functions that launch a kernel. The runtime's launches end in these too.
struct LaunchCall {
    CUfunction function = nullptr;
    Dim3 grid;
    Dim3 block;
    std::uint32_t dynamicShared = 0;
    CUstream stream = nullptr; ///< Null only for the legacy default stream.

    /// `parameters` are as a callback gets them. Nothing for any other function.
    static std::optional<LaunchCall> of(std::string_view function, const void* parameters);

    /// From any structure that names its members as the driver's functions do their parameters.
    static LaunchCall of(CUfunction function, const auto& given)
    {
        return {function,
                {given.gridDimX, given.gridDimY, given.gridDimZ},
                {given.blockDimX, given.blockDimY, given.blockDimZ},
                given.sharedMemBytes};
    }

    /// Its mangled name, from the driver. Null if that cannot tell, as before version 545.
    const char* symbol() const;
    static bool driverHasSymbols();
    /// Where it will run. Nothing if it only adds a node to a graph.
    std::optional<LaunchPlace> place() const;
};

std::string nameOfDevice(CUdevice device);

/// Waits for it, and lends it the context. A call from within a callback has no callbacks of its own, and so could not
/// be measured.
void onOwnThread(const std::function<void()>& work);

/// Both throw if there is none.
void* loadedDriver();
void* driverFunction(const char* name);
/// Throws unless it is a success.
void checkDriver(CUresult result, const char* function);

#define WARPLINE_DRIVER(function, ...) reinterpret_cast<decltype(&(function))>(driverFunction(#function))(__VA_ARGS__)
#define WARPLINE_CHECKED_DRIVER(function, ...)                                                                         \
    checkDriver(reinterpret_cast<decltype(&(function))>(driverFunction(#function))(__VA_ARGS__), #function)

} // namespace warpline
