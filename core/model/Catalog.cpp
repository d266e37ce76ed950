#include "core/model/Catalog.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

template <typename Entry, typename Predicate>
const Entry* findLast(const std::vector<Entry>& entries, Predicate matches)
{
    const auto found = std::find_if(entries.rbegin(), entries.rend(), matches);
    return found == entries.rend() ? nullptr : &*found;
}

bool isSameCard(const Gpu& gpu, const std::string& host, const Device& device)
{
    return gpu.host == host && gpu.device.uuid == device.uuid &&
           (!device.uuid.empty() || gpu.device.ordinal == device.ordinal);
}

void assignIds(std::vector<Gpu>& gpus)
{
    std::set<std::uint32_t> taken;
    std::vector<Gpu*> clashing;
    for (Gpu& gpu : gpus) {
        gpu.id = gpu.device.ordinal;
        if (!taken.insert(gpu.id).second)
            clashing.push_back(&gpu);
    }
    std::uint32_t next = 0;
    for (Gpu* gpu : clashing) {
        while (taken.contains(next))
            ++next;
        gpu->id = next++;
    }
}

} // namespace

const Device* Catalog::findDevice(std::uint32_t process, std::uint32_t ordinal) const
{
    return findLast(devices, [&](const Device& each) { return each.process == process && each.ordinal == ordinal; });
}

const Stream* Catalog::findStream(const Track& track) const
{
    return findLast(streams, [&](const Stream& each) {
        return each.process == track.process && each.context == track.context && each.id == track.stream;
    });
}

std::string Catalog::labelOf(std::uint32_t process, Labelled object, std::uint64_t id) const
{
    const Label* label = findLast(
        labels, [&](const Label& each) { return each.process == process && each.object == object && each.id == id; });
    return label ? label->text : std::string();
}

std::vector<Gpu> uniteDevices(const Catalog& catalog)
{
    std::vector<Gpu> gpus;
    for (TrackId id = 0; id < catalog.tracks.size(); ++id) {
        const Track& track = catalog.tracks[id];
        if (!track.isOnDevice())
            continue;
        const std::string& host = catalog.processes.at(track.process).host;
        const Device* described = catalog.findDevice(track.process, track.device);
        const Device device = described ? *described : Device{.process = track.process, .ordinal = track.device};
        auto gpu = std::ranges::find_if(gpus, [&](const Gpu& each) { return isSameCard(each, host, device); });
        if (gpu == gpus.end())
            gpu = gpus.insert(gpu, Gpu{.host = host, .device = device});
        gpu->tracks.push_back(id);
        if (track.kind == TrackKind::Stream)
            gpu->streams.push_back(id);
    }
    assignIds(gpus);
    std::ranges::sort(gpus, {}, &Gpu::id);
    return gpus;
}

} // namespace warpline
