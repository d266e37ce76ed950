#include "capture/replay/Sharing.h"

#include "capture/replay/LaunchCall.h"

namespace warpline {

Sharing sharingOfGpu()
{
    CUdevice device = 0;
    int usesMps = 0;
    if (WARPLINE_DRIVER(cuCtxGetDevice, &device) != CUDA_SUCCESS)
        return Sharing::None;
    WARPLINE_DRIVER(cuDeviceGetAttribute, &usesMps, CU_DEVICE_ATTRIBUTE_MPS_ENABLED, device);
    if (usesMps != 0)
        return Sharing::Mps;
    return nameOfDevice(device).find(" MIG ") == std::string::npos ? Sharing::None : Sharing::Mig;
}

} // namespace warpline
