// Launches 20 kernels of 1 ms, and then ends in the way that its argument names.

#include "tests/programs/Checked.h"
#include "tests/programs/Spin.h"

#include <unistd.h>

#include <csignal>
#include <string>

int main(int argc, char** argv)
{
    const std::string ending = argc > 1 ? argv[1] : "";
    const auto launchTwenty = [] {
        for (int launch = 0; launch < 20; ++launch)
            spin<<<1, 1>>>(1'000'000);
    };
    launchTwenty();
    if (ending == "unsynchronised")
        return 0;
    check(cudaDeviceSynchronize());
    for (int launch = 0; ending == "flood" && launch < 20'000; ++launch)
        spin<<<1, 1>>>(20'000);
    if (ending == "flood")
        check(cudaDeviceSynchronize());
    if (ending == "reset")
        check(cudaDeviceReset());
    if (ending == "kill") {
        sleep(1);
        raise(SIGKILL);
    }
    for (int round = 0; ending == "long" && round < 1500; ++round) {
        launchTwenty();
        check(cudaDeviceSynchronize());
    }
}
