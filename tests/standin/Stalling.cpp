// The casebook's stalls, between launches on the stand-in.

#include "tests/casebook/Stalls.h"
#include "tests/standin/StandIn.h"

#include <cuda.h>

int main(int argc, char** argv)
{
    cuInit(0);
    const std::function<void()> stall = stalls::plant(argv[1]);
    for (int step = argc > 2 ? std::atoi(argv[2]) : 25; step > 0; --step) {
        standInLaunch("_Z5relaxv");
        stall();
    }
}
