// The program `survivor`, for the stand-in driver.

#include "tests/programs/Survivor.h"

#include "tests/standin/StandIn.h"

#include <cuda.h>

namespace {

struct StandInGpu {
    static void launch() { standInLaunch("_Z4stepPVj", 1, 1'000'000); }
    static void launchStuck() { standInLaunch("_Z5stuckv", 1, 60'000'000'000); }
    static void synchronize() { standInSynchronize(); }
    static unsigned finished() { return standInFinished(); }
    static void reset() { standInReset(); }
    static void fault()
    {
        standInFault();
        synchronize();
    }
};

} // namespace

int main(int argc, char** argv)
{
    cuInit(0);
    StandInGpu gpu;
    return surviveUntil(argc > 1 ? argv[1] : "", gpu);
}
