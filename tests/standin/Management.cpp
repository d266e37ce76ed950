// A stand-in for NVML: a card on PCIe 4.0 x8, with two NVLinks to another card and one to a switch. With
// STAND_IN_FAULT=grace it also has ten C2C links, of which the last is down. It is at its power cap, and has no
// thermometer.

#include <cstdlib>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2()
{
    return 0;
}

int nvmlSystemGetDriverVersion(char* version, unsigned size)
{
    const char* fault = std::getenv("STAND_IN_FAULT");
    std::string_view(fault && std::string_view(fault) == "driver-535" ? "535.1" : "580.1").copy(version, size);
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** /*card*/)
{
    return std::string_view(uuid).starts_with("GPU-") ? 0 : 1;
}

int nvmlDeviceGetMaxPcieLinkGeneration(void* /*card*/, unsigned* generation)
{
    *generation = 4;
    return 0;
}

int nvmlDeviceGetCurrPcieLinkWidth(void* /*card*/, unsigned* lanes)
{
    *lanes = 8;
    return 0;
}

int nvmlDeviceGetClockInfo(void* /*card*/, int clock, unsigned* megahertz)
{
    *megahertz = clock == 1 ? 1410 : 2619;
    return 0;
}

int nvmlDeviceGetPowerUsage(void* /*card*/, unsigned* milliwatts)
{
    *milliwatts = 699'600;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* reasons)
{
    *reasons = 0x5;
    return 0;
}

int nvmlDeviceGetNvLinkState(void* /*card*/, unsigned link, int* isActive)
{
    *isActive = link == 1 ? 0 : 1;
    return link < 4 ? 0 : 1;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(void* /*card*/, unsigned link, char* address)
{
    address[36] = link == 3 ? 'S' : 'G';
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* busId, void** /*card*/)
{
    return *busId == 'G' ? 0 : 1;
}

int nvmlDeviceGetUUID(void* /*card*/, char* uuid, unsigned size)
{
    std::string_view("GPU-other").copy(uuid, size);
    return 0;
}

int nvmlDeviceGetFieldValues(void* /*card*/, int /*count*/, unsigned* field)
{
    const char* fault = std::getenv("STAND_IN_FAULT");
    const bool isOfC2c = fault && std::string_view(fault) == "grace" && (field[0] == 170 || field[0] == 172);
    field[7] = field[0] == 90 || (isOfC2c && field[1] < 9) ? 0 : 3;
    field[8] = field[0] == 170 ? 10 : 25'000;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
