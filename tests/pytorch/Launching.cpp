// Without a GPU, this has the stand-in for CUDA run a kernel in some of PyTorch's CPU operators. operators_test.py
// builds it.

#include "../standin/StandIn.h"

#include <ATen/record_function.h>

#include <set>
#include <string>

namespace {

std::unique_ptr<at::ObserverContext> launchIn(const at::RecordFunction& function)
{
    static const std::set<std::string> computing{"aten::mm",
                                                 "aten::addmm",
                                                 "aten::bmm",
                                                 "aten::convolution",
                                                 "aten::convolution_backward",
                                                 "aten::add_",
                                                 "aten::gelu",
                                                 "aten::native_layer_norm"};
    if (computing.count(function.name()) > 0)
        standInLaunch(function.name(), 1, 2000);
    return nullptr;
}

} // namespace

extern "C" void startLaunching()
{
    at::addGlobalCallback(at::RecordFunctionCallback(launchIn));
}
