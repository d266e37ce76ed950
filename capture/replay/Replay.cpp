#include "capture/replay/Replay.h"

#include "core/base/Matching.h"
#include "core/model/Names.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

namespace warpline {
namespace {

enum class Hold { None, Shared, Alone };
thread_local Hold launchHold = Hold::None;
thread_local std::optional<std::uint32_t> announcedNode;

bool hasConfiguration(const LaunchKey& key, const LaunchCall& call)
{
    return key.grid == call.grid && key.block == call.block &&
           (key.ignoresShared || key.dynamicShared == call.dynamicShared);
}

void complainOf(const char* message)
{
    std::fprintf(stderr, "warpline: process %d is not being measured: %s\n", ::getpid(), message);
}

} // namespace

Replay* Replay::start() noexcept
{
    static std::atomic<bool> hasStarted = false;
    try {
        const std::string folder = environmentValue(ReplayPlan::folderVariable);
        return folder.empty() || hasStarted.exchange(true) ? nullptr : new Replay(folder);
    } catch (const std::exception& error) {
        complainOf(error.what());
        return nullptr;
    }
}

Replay::Replay(std::string folder)
    : m_folder(std::move(folder)),
      m_plan(ReplayPlan::load(m_folder)),
      m_pid(::getpid()),
      m_isGateOpen(m_plan.gate != Gate::ClosedAtFirst)
{
    const std::string identity = identityOf({.name = program_invocation_short_name, .rank = rankOfProcess()});
    std::uint32_t twin = 0;
    while (!claim("process-" + std::to_string(std::hash<std::string>()(identity)) + "-" + std::to_string(twin)))
        ++twin;
    for (std::uint32_t index = 0; index < m_plan.launches.size(); ++index) {
        LaunchKey key = m_plan.launches[index].key;
        if (!key.process.empty() && (key.process != identity || key.twin != twin))
            continue;
        m_wantsNodes = m_wantsNodes || key.isNode;
        const std::uint64_t occurrence = std::exchange(key.occurrence, 0);
        const auto [first, end] = m_series.equal_range(key.name);
        const auto known = std::find_if(first, end, [&](const auto& each) { return each.second.key == key; });
        (known != end ? known : m_series.emplace(key.name, Series{key}))->second.wanted[occurrence] = index;
    }
}

bool Replay::claim(const std::string& name) const
{
    if (::mkdir((m_folder + "/" + name).c_str(), S_IRWXU) == 0)
        return true;
    if (errno != EEXIST)
        throw Error("cannot write in " + m_folder + ": " + systemMessage(errno));
    return false;
}

bool Replay::mayWant(std::string_view cubin) const
{
    return std::ranges::any_of(m_series, [&](const auto& each) {
        // A mangled name holds the bare one.
        const std::string_view name = each.first.starts_with("_Z") ? each.first : bareName(each.first);
        return ::memmem(cubin.data(), cubin.size(), name.data(), name.size()) != nullptr;
    });
}

bool Replay::heeds(std::string_view function)
{
    return beginsWithAny(function, {"cuLaunchKernel", "cuLaunchCooperativeKernel", "cuProfilerSt", "cuGraphLaunch"});
}

void Replay::onCall(std::string_view function)
{
    if (m_plan.gate != Gate::None && (function == "cuProfilerStart" || function == "cuProfilerStop"))
        m_isGateOpen = function == "cuProfilerStart";
}

bool Replay::isOnRightGpu(const WantedLaunch& launch, const std::string& name)
{
    // A MIG instance's name goes on after its card's.
    if (name.starts_with(launch.gpu) || launch.gpu.starts_with(name))
        return true;
    fail("The trace was recorded on " + launch.gpu + ", but this GPU is " + name +
             ", so its counters would not fit the timeline. Record the program here first.",
         true);
    return false;
}

const std::vector<Replay::Series*>& Replay::seriesOf(const char* symbol)
{
    auto known = m_bySymbol.find(std::string_view(symbol));
    if (known == m_bySymbol.end()) {
        known = m_bySymbol.try_emplace(symbol).first;
        for (auto [series, end] = m_series.equal_range(m_series.contains(symbol) ? symbol : demangle(symbol));
             series != end; ++series)
            known->second.push_back(&series->second);
    }
    return known->second;
}

bool Replay::wantsKernel(const char* symbol)
{
    const std::scoped_lock lock(m_mutex);
    return !seriesOf(symbol).empty();
}

std::optional<std::uint32_t> Replay::match(const char* symbol, const LaunchCall& call,
                                           const std::function<std::optional<LaunchPlace>()>& placeOfCall, bool isNode)
{
    const std::scoped_lock lock(m_mutex);
    const std::vector<Series*>& named = seriesOf(symbol);
    const std::optional<LaunchPlace> place = named.empty() ? std::nullopt : placeOfCall();
    if (!place)
        return std::nullopt;
    for (Series* series : named) {
        if (series->key.isNode != isNode || !hasConfiguration(series->key, call) ||
            std::cmp_not_equal(series->key.device, place->device))
            continue;
        const auto wanted = series->wanted.find(series->seen++);
        if (wanted != series->wanted.end() && isOnRightGpu(m_plan.launches[wanted->second], place->gpu) &&
            claim("launch-" + std::to_string(wanted->second)))
            return wanted->second;
    }
    return std::nullopt;
}

std::optional<std::uint32_t> Replay::beginLaunch(const char* symbol, const LaunchCall& call)
{
    std::optional<std::uint32_t> index = std::exchange(announcedNode, std::nullopt);
    if (isOver() || launchHold != Hold::None)
        return std::nullopt;
    if (!index && symbol && m_isGateOpen)
        index = match(symbol, call, [&] { return call.place(); });
    // Earlier work may wait for a kernel that another thread has yet to launch, so it ends before they are held back.
    if (index)
        WARPLINE_DRIVER(cuCtxSynchronize, );
    index ? m_launching.lock() : m_launching.lock_shared();
    launchHold = index ? Hold::Alone : Hold::Shared;
    return index;
}

std::optional<LaunchPlace> Replay::prepareNameless(const LaunchCall& call) const
{
    const auto fits = [&](const auto& each) { return hasConfiguration(each.second.key, call); };
    return !isOver() && m_isGateOpen && std::ranges::any_of(m_series, fits) ? call.place() : std::nullopt;
}

std::optional<std::uint32_t> Replay::matchLate(const char* symbol, const LaunchCall& call, const LaunchPlace& place)
{
    return symbol ? match(symbol, call, [&] { return place; }) : std::nullopt;
}

std::optional<std::uint32_t> Replay::matchNode(const LaunchCall& call, const LaunchPlace& place)
{
    const char* symbol = call.symbol();
    return symbol && m_isGateOpen ? match(symbol, call, [&] { return place; }, true) : std::nullopt;
}

std::vector<std::uint32_t> Replay::claimNodes()
{
    const std::scoped_lock lock(m_mutex);
    std::vector<std::uint32_t> claimed;
    for (auto& [name, series] : m_series) {
        if (!series.key.isNode)
            continue;
        for (const auto& [occurrence, index] : std::exchange(series.wanted, {})) {
            if (claim("launch-" + std::to_string(index)))
                claimed.push_back(index);
        }
    }
    return claimed;
}

void Replay::announce(std::uint32_t index)
{
    announcedNode = index;
}

void Replay::endLaunch()
{
    if (const Hold hold = std::exchange(launchHold, Hold::None); hold != Hold::None)
        hold == Hold::Alone ? m_launching.unlock() : m_launching.unlock_shared();
}

void Replay::deliver(const ReplayResult& result)
{
    result.save(m_folder);
    if (!m_plan.endsEarly)
        return;
    // A graph's nodes are all claimed before the first of them runs.
    claim("done-" + std::to_string(result.launch));
    while (::access((m_folder + "/done-" + std::to_string(m_done)).c_str(), F_OK) == 0)
        ++m_done;
    if (m_done == m_plan.launches.size())
        awaitTheEnd();
}

/// The launcher ends the program and its parents together, before any of them goes on to write its output.
void Replay::awaitTheEnd()
{
    std::this_thread::sleep_for(std::chrono::minutes(2));
    ::_exit(0);
}

void Replay::fail(const std::string& why, bool isHopeless) noexcept
{
    try {
        if (!m_hasFailed.exchange(true))
            ReplayResult{.failure = why, .isHopeless = isHopeless}.save(m_folder);
    } catch (const std::exception& error) {
        complainOf(error.what());
    }
    if (m_plan.endsEarly)
        awaitTheEnd();
}

bool Replay::isOver() const
{
    return m_hasFailed || ::getpid() != m_pid;
}

} // namespace warpline
