#include "capture/launcher/Links.h"

#include "capture/launcher/LibraryCall.h"
#include "core/model/CuptiValues.h"

#include <array>
#include <map>

namespace warpline {
namespace {

// What we need of NVML's interface, whose header not every toolkit has.
using Card = void*;

struct PciAddress {
    std::array<char, 36> numbers{};
    std::array<char, 32> busId{};
};

struct FieldValue {
    unsigned field = 0;
    unsigned scope = 0;
    std::array<long long, 2> times{};
    int type = 0;
    int result = 0;
    std::array<unsigned, 2> value{};
};

constexpr unsigned mostNvLinks = 36;
constexpr unsigned fieldOfOneLinksSpeed = 164;
constexpr unsigned fieldOfAllLinksSpeed = 90;

std::uint64_t nvLinkSpeed(void* nvml, Card card, unsigned link)
{
    constexpr std::uint64_t megabyte = 1'000'000;
    for (FieldValue speed : {FieldValue{fieldOfOneLinksSpeed, link}, FieldValue{fieldOfAllLinksSpeed}}) {
        if (callIn(nvml, "nvmlDeviceGetFieldValues", card, 1, &speed) == 0 && speed.result == 0 && speed.value[0] > 0)
            return speed.value[0] * megabyte;
    }
    return 0;
}

/// Empty if a switch or the host is at the other end.
std::string nvLinkPeer(void* nvml, Card card, unsigned link)
{
    PciAddress address;
    Card peer = nullptr;
    std::array<char, 96> uuid{};
    if (callIn(nvml, "nvmlDeviceGetNvLinkRemotePciInfo_v2", card, link, &address) == 0 &&
        callIn(nvml, "nvmlDeviceGetHandleByPciBusId_v2", address.busId.data(), &peer) == 0)
        callIn(nvml, "nvmlDeviceGetUUID", peer, uuid.data(), static_cast<unsigned>(uuid.size()));
    return uuid.data();
}

std::vector<Link> linksOfCard(void* nvml, Card card)
{
    std::vector<Link> links;
    // An idle card drops to a lower generation, so the current one says nothing.
    if (unsigned generation = 0, lanes = 0;
        callIn(nvml, "nvmlDeviceGetMaxPcieLinkGeneration", card, &generation) == 0 &&
        callIn(nvml, "nvmlDeviceGetCurrPcieLinkWidth", card, &lanes) == 0 && lanes > 0)
        links.push_back(pcieLink(0, generation, lanes));
    std::map<std::string, Link> byPeer;
    for (unsigned index = 0; index < mostNvLinks; ++index) {
        if (int isActive = 0; callIn(nvml, "nvmlDeviceGetNvLinkState", card, index, &isActive) != 0 || isActive != 1)
            continue;
        const std::string peer = nvLinkPeer(nvml, card, index);
        Link& link = byPeer.try_emplace(peer, Link{.kind = LinkKind::NvLink, .peer = peer}).first->second;
        ++link.width;
        link.bytesPerSecond += nvLinkSpeed(nvml, card, index);
    }
    for (const auto& [peer, link] : byPeer)
        links.push_back(link);
    return links;
}

} // namespace

std::vector<CardLinks> probeLinks(std::span<const std::string> uuids)
{
    void* nvml = uuids.empty() ? nullptr : ::dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!nvml || callIn(nvml, "nvmlInit_v2") != 0)
        return {};
    std::vector<CardLinks> cards;
    for (const std::string& uuid : uuids) {
        Card card = nullptr;
        if (callIn(nvml, "nvmlDeviceGetHandleByUUID", uuid.c_str(), &card) != 0)
            continue;
        if (uuid.starts_with("MIG"))
            callIn(nvml, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", card, &card);
        cards.push_back({uuid, linksOfCard(nvml, card)});
    }
    callIn(nvml, "nvmlShutdown");
    return cards;
}

} // namespace warpline
