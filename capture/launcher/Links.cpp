#include "capture/launcher/Links.h"

#include "capture/launcher/Nvml.h"
#include "core/model/CuptiValues.h"

#include <array>
#include <map>

namespace warpline {
namespace {

// What we need of NVML's interface, whose header not every toolkit has.
using Card = Nvml::Card;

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
constexpr unsigned fieldOfC2cCount = 170;
constexpr unsigned fieldOfC2cSpeed = 172;
constexpr std::uint64_t megabyte = 1'000'000;

/// 0 if the card or the driver has no such field.
unsigned fieldOf(const Nvml& nvml, Card card, unsigned field, unsigned link = 0)
{
    FieldValue asked{field, link};
    return nvml.call("nvmlDeviceGetFieldValues", card, 1, &asked) == 0 && asked.result == 0 ? asked.value[0] : 0;
}

std::uint64_t nvLinkSpeed(const Nvml& nvml, Card card, unsigned link)
{
    const unsigned own = fieldOf(nvml, card, fieldOfOneLinksSpeed, link);
    return (own > 0 ? own : fieldOf(nvml, card, fieldOfAllLinksSpeed)) * megabyte;
}

/// Only active links have a speed.
Link c2cLink(const Nvml& nvml, Card card)
{
    Link link{.kind = LinkKind::C2c};
    const unsigned count = std::min(fieldOf(nvml, card, fieldOfC2cCount), mostNvLinks);
    for (unsigned index = 0; index < count; ++index) {
        const unsigned speed = fieldOf(nvml, card, fieldOfC2cSpeed, index);
        link.width += speed > 0 ? 1 : 0;
        link.bytesPerSecond += speed * megabyte;
    }
    return link;
}

/// Empty if a switch or the host is at the other end.
std::string nvLinkPeer(const Nvml& nvml, Card card, unsigned link)
{
    PciAddress address;
    Card peer = nullptr;
    std::array<char, 96> uuid{};
    if (nvml.call("nvmlDeviceGetNvLinkRemotePciInfo_v2", card, link, &address) == 0 &&
        nvml.call("nvmlDeviceGetHandleByPciBusId_v2", address.busId.data(), &peer) == 0)
        nvml.call("nvmlDeviceGetUUID", peer, uuid.data(), static_cast<unsigned>(uuid.size()));
    return uuid.data();
}

std::vector<Link> linksOfCard(const Nvml& nvml, Card card)
{
    std::vector<Link> links;
    // An idle card drops to a lower generation, so the current one says nothing.
    if (unsigned generation = 0, lanes = 0; nvml.call("nvmlDeviceGetMaxPcieLinkGeneration", card, &generation) == 0 &&
                                            nvml.call("nvmlDeviceGetCurrPcieLinkWidth", card, &lanes) == 0 && lanes > 0)
        links.push_back(pcieLink(0, generation, lanes));
    if (const Link toHost = c2cLink(nvml, card); toHost.width > 0)
        links.push_back(toHost);
    std::map<std::string, Link> byPeer;
    for (unsigned index = 0; index < mostNvLinks; ++index) {
        if (int isActive = 0; nvml.call("nvmlDeviceGetNvLinkState", card, index, &isActive) != 0 || isActive != 1)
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

std::vector<CardLinks> probeLinks(const Nvml& nvml, std::span<const std::string> uuids)
{
    std::vector<CardLinks> cards;
    for (const std::string& uuid : uuids) {
        if (const std::optional<Card> card = nvml.cardOf(uuid))
            cards.push_back({uuid, linksOfCard(nvml, *card)});
    }
    return cards;
}

} // namespace warpline
