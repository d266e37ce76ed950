// The casebook's stalls, between launches on the stand-in: stalling STALL [STEPS [LAUNCHES-IN-A-STEP]]

#include "tests/casebook/Stalls.h"
#include "tests/standin/StandIn.h"

#include <cuda.h>

namespace {

void launchInTurn(int launches)
{
    for (; launches > 0; --launches) {
        standInLaunch("_Z5relaxv");
        for (const unsigned long until = standInNow() + 10'000; standInNow() < until;) {
        }
    }
}

} // namespace

int main(int argc, char** argv)
{
    cuInit(0);
    const std::function<void()> stall = stalls::plant(argv[1]);
    for (int step = argc > 2 ? std::atoi(argv[2]) : 25; step > 0; --step) {
        launchInTurn(argc > 3 ? std::atoi(argv[3]) : 1);
        stall();
    }
}
