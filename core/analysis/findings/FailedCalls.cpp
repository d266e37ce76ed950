#include "core/analysis/findings/Evidence.h"
#include "core/analysis/operators/TensorPeaks.h"
#include "core/model/CallRole.h"
#include "core/model/CallStack.h"
#include "core/store/EventCursor.h"

#include <map>

namespace warpline {
namespace {

/// Libraries find out what a machine can do by trying, and clean up after CUDA has shut down.
bool isRoutineFailure(const Signature& call, std::string_view name)
{
    constexpr std::uint32_t shuttingDown = 4;
    constexpr std::uint32_t peerAccessAlreadyEnabled = 704;
    const bool isQuestion =
        roleOfCall(name) == CallRole::Query && name != "cudaSetDevice" && !name.starts_with("cudaGetSymbol");
    return isQuestion || call.result == shuttingDown || call.result == peerAccessAlreadyEnabled;
}

Event firstCallOf(const Trace& trace, const Total& total)
{
    for (EventCursor cursor(trace, std::array{total.track}); const Event* call = cursor.next();) {
        if (call->signature == total.signature)
            return *call;
    }
    throw trace.indexDamage("counts events that are not there");
}

} // namespace

void findFailedCalls(const Trace& trace, std::vector<Fault>& found)
{
    // PyTorch's allocator checks for that and tries again. Where it gives up, there is a finding of its own.
    constexpr std::uint32_t memoryAllocation = 2;
    std::map<std::pair<std::string_view, std::uint32_t>, Total> failures;
    Total all;
    for (const EventKind kind : {EventKind::RuntimeCall, EventKind::DriverCall}) {
        for (const Total& total : trace.totals(kind)) {
            const Signature& call = trace.signature(total.signature);
            if (hasFailed(call) && !isRoutineFailure(call, trace.text(call.name)) &&
                (call.result != memoryAllocation || !hasTensorMemory(trace))) {
                failures.try_emplace({trace.text(call.name), call.result}, Total{total.track, total.signature})
                    .first->second.add(total);
                all.add(total);
            }
        }
    }
    if (failures.empty())
        return;
    const Total& worst =
        std::ranges::max_element(failures, {}, [](const auto& each) { return each.second.count; })->second;
    found.push_back({fault::FailedCalls{all.count, worst.count}, all.time, firstCallOf(trace, worst)});
}

} // namespace warpline
