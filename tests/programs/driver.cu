// Launches a kernel 37 times through the driver alone, and makes one call that fails.

#include "tests/programs/Checked.h"

#include <cuda.h>

int main()
{
    const char* ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry from_driver() { ret; }\n";
    CUdevice device = 0;
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadData(&module, ptx));
    check(cuModuleGetFunction(&function, module, "from_driver"));
    for (int launch = 0; launch < 37; ++launch)
        check(cuLaunchKernel(function, 5, 1, 1, 96, 1, 1, 0, nullptr, nullptr, nullptr));
    check(cuCtxSynchronize());
    cuModuleGetFunction(&function, module, "missing");
    check(cuDevicePrimaryCtxRelease(device));
}
