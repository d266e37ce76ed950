#include "core/analysis/operators/TensorPeaks.h"

#include "core/query/OperatorTracker.h"
#include "core/query/Queries.h"

namespace warpline {
namespace {

using DeviceOfProcess = std::pair<std::uint32_t, std::uint32_t>;

TensorAction actionOf(const Trace& trace, const Event& event)
{
    return static_cast<TensorAction>(trace.signature(event.signature).subtype);
}

void forEachTensorEvent(const Trace& trace, Time until, const Progress& progress, const auto& visit)
{
    EventCursor cursor(trace.whole(), tracksOfKinds(trace, {TrackKind::TensorMemory}), {-timeLimit, until});
    for (std::uint64_t done = 0; const Event* event = cursor.next(); ++done) {
        if (progress && done % 4096 == 0)
            progress(0);
        const Track& track = trace.trackOf(*event);
        visit(DeviceOfProcess(track.process, track.device), *event, actionOf(trace, *event));
    }
}

std::map<DeviceOfProcess, TensorPeak> momentsOfPeaks(const Trace& trace, const Progress& progress)
{
    const bool hasFailed = ranOutOfMemory(trace);
    std::map<DeviceOfProcess, TensorPeak> levels;
    std::map<DeviceOfProcess, TensorPeak> peaks;
    forEachTensorEvent(
        trace, trace.scope().end, progress, [&](DeviceOfProcess device, const Event& event, TensorAction action) {
            TensorPeak& now = levels[device];
            std::uint64_t& level =
                action == TensorAction::Allocate || action == TensorAction::Free ? now.allocated : now.reserved;
            if (action == TensorAction::Allocate || action == TensorAction::Reserve)
                level += event.amount;
            else if (action == TensorAction::Free || action == TensorAction::Release)
                level -= std::min(level, event.amount);
            const bool isFailure = hasFailed && action == TensorAction::OutOfMemory;
            if (event.start < trace.scope().start || (action != TensorAction::Allocate && !isFailure))
                return;
            if (TensorPeak& peak = peaks[device]; isFailure || (!peak.isOutOfMemory && now.allocated > peak.allocated))
                peak = {event, isFailure, now.allocated, now.reserved};
        });
    std::erase_if(peaks, [](const auto& each) { return each.second.allocated == 0 && !each.second.isOutOfMemory; });
    return peaks;
}

/// The tensors of one device that are alive.
class LiveTensors {
public:
    void allocate(const Event& event, const OperatorCall* call)
    {
        TensorHolder holder{.isEarlier = event.address() == 0, .tensors = 1, .bytes = event.amount};
        // Its outermost operator at that line says more than aten::empty, or than the engine's call.
        for (const OperatorCall* outer = holder.isEarlier ? nullptr : call;
             outer && outer->stack == call->stack &&
             (outer->parent || outer->pass != TrainingPass::Backward || outer == call);
             outer = outer->parent.get())
            std::tie(holder.outermost, holder.stack, holder.pass) =
                std::tuple(outer->event.signature, outer->stack, outer->pass);
        m_tensors[event.address()] = holder;
    }

    void free(const Event& event)
    {
        const auto earlier = m_tensors.find(0);
        if ((event.address() == 0 || m_tensors.erase(event.address()) == 0) && earlier != m_tensors.end())
            earlier->second.bytes -= std::min(earlier->second.bytes, event.amount);
    }

    std::vector<TensorHolder> holders(const Trace& trace) const
    {
        std::map<std::tuple<bool, StackId, TrainingPass, StringId>, TensorHolder> places;
        for (const auto& [address, tensor] : m_tensors) {
            const StringId name = tensor.outermost ? trace.signature(*tensor.outermost).name : 0;
            if (const auto [place, isNew] =
                    places.try_emplace({tensor.isEarlier, tensor.stack, tensor.pass, name}, tensor);
                !isNew) {
                ++place->second.tensors;
                place->second.bytes += tensor.bytes;
            }
        }
        std::vector<TensorHolder> all;
        for (const auto& [key, holder] : places) {
            if (holder.bytes > 0)
                all.push_back(holder);
        }
        std::ranges::stable_sort(all, std::greater(), &TensorHolder::bytes);
        return all;
    }

private:
    std::unordered_map<std::uint64_t, TensorHolder> m_tensors; ///< By address.
};

} // namespace

bool hasTensorMemory(const Trace& trace)
{
    return std::ranges::count(trace.catalog().tracks, TrackKind::TensorMemory, &Track::kind) > 0;
}

bool ranOutOfMemory(const Trace& trace)
{
    const Run& run = trace.catalog().run;
    return (run.ending == Ending::Unknown || (run.ending <= Ending::Signalled && run.status != 0)) &&
           std::ranges::any_of(trace.totals(EventKind::TensorMemory), [&](const Total& total) {
               return static_cast<TensorAction>(trace.signature(total.signature).subtype) == TensorAction::OutOfMemory;
           });
}

std::vector<TensorPeak> tensorPeaksOf(const Trace& trace, const Progress& progress)
{
    std::map<DeviceOfProcess, TensorPeak> peaks = momentsOfPeaks(trace, progress);
    Time last = -timeLimit;
    for (const auto& [device, peak] : peaks)
        last = std::max(last, peak.event.start);
    OperatorTracker tracker(trace, {-timeLimit, last});
    std::map<DeviceOfProcess, LiveTensors> live;
    forEachTensorEvent(trace, last, progress, [&](DeviceOfProcess device, const Event& event, TensorAction action) {
        const auto peak = peaks.find(device);
        if (peak == peaks.end() || comesBefore(peak->second.event, event))
            return;
        if (action == TensorAction::Allocate)
            live[device].allocate(event, tracker.around(event).get());
        else if (action == TensorAction::Free)
            live[device].free(event);
    });
    std::vector<TensorPeak> all;
    for (auto& [device, peak] : peaks) {
        peak.holders = live[device].holders(trace);
        all.push_back(std::move(peak));
    }
    return all;
}

} // namespace warpline
