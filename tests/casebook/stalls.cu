// A relaxation that reads one value back after each sweep, which is cheap, and then stalls in the way that its argument
// names. Mended, it does not stall.

#include "Case.h"
#include "Stalls.h"

constexpr int cells = 1 << 22;

__global__ void relax(float* field)
{
    float value = field[threadIndex()];
    for (int round = 0; round < 4000; ++round)
        value = 0.5F * value + 0.25F;
    field[threadIndex()] = value;
}

int main(int argc, char** argv)
{
    require(argc > 1, "a stall is named");
    float* field = upload(randomValues(cells));
    const std::function<void()> stall = isMended(argc, argv) ? [] {} : stalls::plant(argv[1]);
    runSteps(100, [&](int) {
        relax<<<blocksFor(cells), threads>>>(field);
        requireWithin(download(field, 1), 0, 1);
        stall();
    });
}
