// Findings from the counters of analysed launches.

#include "core/analysis/findings/Evidence.h"
#include "core/analysis/kernel/CodeSums.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/base/Matching.h"
#include "core/model/Collectives.h"
#include "core/model/FrameRoles.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

namespace warpline {
namespace {

/// Their authors have chosen their tiles, registers and grids by measuring.
bool isTunedByVendor(std::string_view name)
{
    return communicates(name) ||
           containsAny(name, {"cutlass",   "cublas", "cudnn", "nvjet_",   "xmma",         "volta_",  "turing_",
                              "ampere_",   "gemv2",  "gemvx", "gemvNSP",  "splitKreduce", "flash::", "flash_fwd",
                              "flash_bwd", "fmha",   "cub::", "cusparse", "cusolver",     "_fft"});
}

/// Only its inputs are the user's to choose.
bool isFrameworks(const KernelFacts& facts, const KernelFault& found, const Program& program)
{
    if (containsAny(facts.name, {"at::native", "at_cuda_detail"}) ||
        beginsWithAny(facts.name, {"triton_poi_", "triton_red_", "triton_per_", "triton_tem_", "triton_for_", "cupy_"}))
        return true;
    return found.place ? !isUsersOwnSource(facts.measurement.code.files[found.place.file].path)
                       : program.framework == Framework::Jax;
}

/// The measured launch that is most like those of the tally. Other arguments can make quite another kernel of it.
std::optional<Event> likeliestOf(const Trace& trace, std::vector<Event> measured, const Tally& launches)
{
    const auto distance = [&](const Event& each) {
        return std::abs(std::log(static_cast<double>(each.duration() + 1) / (launches.mean() + 1)));
    };
    std::erase_if(measured, [&](const Event& each) { return distance(each) >= std::log(2.0); });
    const auto rank = [&](const Event& each) {
        return std::pair(!CodeSums(trace.measurementOf(each)->code).isCounted(), distance(each));
    };
    return measured.empty() ? std::nullopt : std::optional(std::ranges::min(measured, {}, rank));
}

/// `launch` is the measured one among `launches`, which share their name, grid and block.
void addFaults(const Evidence& evidence, const Event& launch, const Tally& launches, Time concurrent,
               std::map<std::string, std::vector<Fault>>& bySubject)
{
    const Trace& trace = evidence.trace;
    const KernelFacts facts(trace, launch);
    for (const KernelFault& each : kernelFaultsOf(facts)) {
        const bool isOwn = !isFrameworks(facts, each, evidence.program);
        const Time saving = static_cast<Time>(static_cast<double>(launches.time) * each.saving.likely) -
                            (each.kind >= KernelFault::Kind::Occupancy ? concurrent : 0);
        if (saving <= 0 || (!isOwn && each.kind != KernelFault::Kind::Uncoalesced))
            continue;
        const std::string subject =
            fmt::format("{} {} {} {}", static_cast<int>(each.kind), facts.name,
                        each.place ? facts.measurement.code.files[each.place.file].path : "", each.place.line);
        bySubject[subject].push_back({fault::InKernel{each, launch, launches, isOwn}, saving,
                                      trace.scope().touches({launch.start, launch.start}) ? launch : launches.longest,
                                      subject});
    }
}

/// A fault that one line has with several grids is told once, with the launch of the grid that loses most.
Fault merged(const std::vector<Fault>& parts)
{
    using Saving = KernelFault::Saving;
    Fault sum = std::ranges::max(parts, {}, &Fault::saving);
    sum.saving = 0;
    Tally launches;
    std::vector<SignatureId> signatures;
    for (const Fault& each : parts) {
        sum.saving = saturatedSum(sum.saving, each.saving);
        launches.add(std::get<fault::InKernel>(each.facts).launches);
        signatures.push_back(std::get<fault::InKernel>(each.facts).measured.signature);
    }
    auto& facts = std::get<fault::InKernel>(sum.facts);
    facts.launches = launches;
    facts.signatures = std::move(signatures);
    facts.saving = {};
    for (const Fault& each : parts) {
        const auto& own = std::get<fault::InKernel>(each.facts);
        const double weight = static_cast<double>(own.launches.time) / static_cast<double>(launches.time);
        for (const auto share : {&Saving::least, &Saving::likely, &Saving::most})
            facts.saving.*share += weight * own.saving.*share;
    }
    return sum;
}

} // namespace

void findKernelFaults(const Evidence& evidence, std::vector<Fault>& found)
{
    const Trace& trace = evidence.trace;
    std::map<KernelShape, std::pair<std::vector<Event>, Tally>> shapes;
    for (const Event& launch : measuredLaunches(trace.whole()))
        shapes[shapeOf(trace, launch.signature)].first.push_back(launch);
    if (shapes.empty())
        return;
    Tally all;
    for (const Tally& kernel : evidence.kernels) {
        all.add(kernel);
        if (const auto known = shapes.find(shapeOf(trace, kernel.longest.signature)); known != shapes.end())
            known->second.second.add(kernel);
    }
    // Kernels that run side by side may fill the GPU together.
    const Time concurrent = all.time - std::min(all.time, evidence.computing);
    std::map<std::string, std::vector<Fault>> bySubject;
    for (const auto& [shape, known] : shapes) {
        const auto& [measured, launches] = known;
        const std::string& name = std::get<std::string>(shape);
        const std::optional<Event> launch = launches.count > 0 ? likeliestOf(trace, measured, launches) : std::nullopt;
        if (launch && !isTunedByVendor(name))
            addFaults(evidence, *launch, launches, concurrent, bySubject);
    }
    for (const std::vector<Fault>& parts : bySubject | std::views::values) {
        if (Fault sum = merged(parts); evidence.wouldShow(sum.saving))
            found.push_back(std::move(sum));
    }
}

} // namespace warpline
