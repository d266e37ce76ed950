#include "capture/replay/LaunchCall.h"

#include "capture/LibraryCall.h"
#include "core/base/Error.h"

#include <cupti.h>
#include <dlfcn.h>

#include <array>
#include <future>

namespace warpline {
namespace {

LaunchCall launchWith(CUfunction function, const auto& given, bool isPerThread)
{
    LaunchCall call = LaunchCall::of(function, given);
    call.stream = !given.hStream && isPerThread ? CU_STREAM_PER_THREAD : given.hStream;
    return call;
}

} // namespace

void* loadedDriver()
{
    static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver)
        throw Error("the program has not loaded the NVIDIA driver");
    return driver;
}

void checkDriver(CUresult result, const char* function)
{
    if (result != CUDA_SUCCESS)
        throw Error(std::string(function) + " failed with CUDA error " + std::to_string(result));
}

std::optional<LaunchCall> LaunchCall::of(std::string_view function, const void* parameters)
{
    constexpr std::string_view perThread = "_ptsz";
    const bool isPerThread = function.ends_with(perThread);
    function.remove_suffix(isPerThread ? perThread.size() : 0);
    if (const auto* plain = static_cast<const cuLaunchKernel_params*>(parameters); function == "cuLaunchKernel")
        return launchWith(plain->f, *plain, isPerThread);
    if (const auto* joint = static_cast<const cuLaunchCooperativeKernel_params*>(parameters);
        function == "cuLaunchCooperativeKernel")
        return launchWith(joint->f, *joint, isPerThread);
    if (const auto* extended = static_cast<const cuLaunchKernelEx_params*>(parameters);
        function == "cuLaunchKernelEx" && extended->config)
        return launchWith(extended->f, *extended->config, isPerThread);
    return std::nullopt;
}

bool LaunchCall::driverHasSymbols()
{
    return ::dlsym(loadedDriver(), "cuFuncGetName") != nullptr;
}

const char* LaunchCall::symbol() const
{
    // The handle may be a function's, or a kernel's that belongs to no context.
    const char* name = nullptr;
    if (callIn(loadedDriver(), "cuFuncGetName", &name, function) != CUDA_SUCCESS)
        callIn(loadedDriver(), "cuKernelGetName", &name, function);
    return name;
}

std::optional<LaunchPlace> LaunchCall::place() const
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream && stream != CU_STREAM_LEGACY)
        WARPLINE_DRIVER(cuStreamIsCapturing, stream, &status);
    CUdevice device = 0;
    if (status != CU_STREAM_CAPTURE_STATUS_NONE || WARPLINE_DRIVER(cuCtxGetDevice, &device) != CUDA_SUCCESS)
        return std::nullopt;
    return LaunchPlace{device, nameOfDevice(device)};
}

std::string nameOfDevice(CUdevice device)
{
    std::array<char, 256> name{};
    WARPLINE_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);
    return name.data();
}

void onOwnThread(const std::function<void()>& work)
{
    CUcontext context = nullptr;
    WARPLINE_CHECKED_DRIVER(cuCtxGetCurrent, &context);
    std::async(std::launch::async, [&] {
        WARPLINE_CHECKED_DRIVER(cuCtxSetCurrent, context);
        work();
    }).get();
}

void* driverFunction(const char* name)
{
    void* function = ::dlsym(loadedDriver(), name);
    if (!function)
        throw Error(std::string("the NVIDIA driver has no ") + name);
    return function;
}

} // namespace warpline
