// Operators that could be faster, as far as their shapes tell.

#include "core/analysis/findings/Evidence.h"
#include "core/analysis/operators/Peaks.h"

#include <cmath>

namespace warpline {
namespace {

using ProductReason = fault::SlowProduct::Reason;

/// What a product that suits the GPU reaches of its roof.
constexpr double usualShareOfRoof = 0.6;

double roofOf(const OperatorSum& sum, const OperatorCost& cost, double peak)
{
    return std::min(peak, sum.peakBandwidth * cost.flops / cost.bytes);
}

/// Tensor cores load 16 bytes at a time, and the libraries' fast kernels need rows of such pieces. Which dimensions are
/// rows depends on strides, so the kernel's name must agree.
double unalignedSizeOf(const OperatorCost& cost, std::string_view kernel)
{
    const double multiple = cost.precision == NumberType::Half ? 8 : 4;
    const bool isForOddSizes = kernel.ends_with("align1") || containsAny(kernel, {"align1>", "align2", "simt"}) ||
                               (multiple == 8 && containsAny(kernel, {"align4"}));
    if ((cost.precision != NumberType::Half && cost.precision != NumberType::Tf32) || !isForOddSizes)
        return 0;
    for (const double size : {cost.k, cost.n, cost.m}) {
        if (std::fmod(size, multiple) != 0)
            return size;
    }
    return 0;
}

std::optional<fault::SlowProduct> judgeProduct(const Evidence& evidence, const OperatorSum& sum,
                                               const OperatorCost& cost)
{
    constexpr double farBelow = 0.3;
    constexpr double tile = 128 * 128;
    // A shorter kernel is mostly its own start and end.
    constexpr Time shortest = 10 * microsecond;
    const double mean = static_cast<double>(sum.steady.totalGpu) / static_cast<double>(sum.steady.runs);
    const double rate = cost.flops * second / mean;
    const double roof = roofOf(sum, cost, sum.peakFlops);
    const double single = roofOf(sum, cost, peakFlopsOf(evidence.gpu.device, NumberType::Fp32));
    if (mean < shortest)
        return std::nullopt;
    if (cost.precision == NumberType::Fp64 && single > 4 * roof)
        return fault::SlowProduct{ProductReason::DoublePrecision, sum, 0, usualShareOfRoof * single};
    if (const double odd = unalignedSizeOf(cost, evidence.trace.nameOf(sum.example));
        odd != 0 && rate < usualShareOfRoof * roof)
        return fault::SlowProduct{ProductReason::Alignment, sum, odd, usualShareOfRoof * roof};
    if (rate < farBelow * roof && cost.batch * cost.m * cost.n / tile < evidence.multiprocessors() / 4.0)
        return fault::SlowProduct{ProductReason::SmallSize, sum, 0, usualShareOfRoof * roof};
    return std::nullopt;
}

} // namespace

void findSlowProducts(const Evidence& evidence, std::vector<Fault>& found)
{
    // One odd size, such as a vocabulary's, slows several products forward and backward, and one change mends all.
    std::map<std::pair<ProductReason, double>, std::pair<Fault, Time>> faults;
    for (const OperatorSum& sum :
         evidence.phase == Phase::Loop ? std::span(evidence.operators->sums) : std::span<const OperatorSum>()) {
        if (!sum.cost || sum.cost->family != OperatorCost::Family::Product || sum.steady.runs == 0 ||
            sum.cost->flops == 0 || sum.peakFlops == 0 || evidence.trace.gpuOf(sum.example.track) != &evidence.gpu)
            continue;
        const std::optional<fault::SlowProduct> slow = judgeProduct(evidence, sum, *sum.cost);
        if (!slow)
            continue;
        const double reachable = sum.cost->flops * static_cast<double>(sum.steady.runs) * second / slow->reachableRate;
        const Time saving =
            sum.steady.totalGpu - static_cast<Time>(std::min(reachable, static_cast<double>(sum.steady.totalGpu)));
        auto& [all, largest] = faults[{slow->reason, slow->oddSize}];
        all.saving += saving;
        if (saving >= largest) {
            largest = saving;
            all = {*slow, all.saving, sum.example,
                   std::to_string(static_cast<int>(slow->reason)) + " " + std::to_string(slow->oddSize)};
        }
    }
    for (const auto& [key, each] : faults) {
        if (evidence.wouldShow(each.first.saving))
            found.push_back(each.first);
    }
}

void findUnfusedElementwise(const Evidence& evidence, std::vector<Fault>& found)
{
    for (const ElementwiseChains& chains :
         evidence.phase == Phase::Loop ? std::span(evidence.operators->chains) : std::span<const ElementwiseChains>()) {
        if (evidence.trace.gpuOf(chains.kernels.longest.track) == &evidence.gpu && evidence.wouldShow(chains.saving))
            found.push_back({fault::UnfusedElementwise{chains}, chains.saving, chains.kernels.longest,
                             innermostOf(evidence.trace, chains.site).file + " " +
                                 innermostOf(evidence.trace, chains.site).function});
    }
}

} // namespace warpline
