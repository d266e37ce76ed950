// Kernels that could be faster, as far as their names and grids tell.

#include "core/analysis/findings/Evidence.h"
#include "core/base/Matching.h"
#include "core/model/Collectives.h"
#include "core/model/Names.h"

namespace warpline {
namespace {

/// cuBLAS's, cuDNN's and CUTLASS's names for the kernels that multiply on the FP32 cores.
bool multipliesInFp32(std::string_view name)
{
    return !containsAny(name, {"tf32", "tensorop", "s1688", "s884"}) &&
           (containsAny(name, {"volta_sgemm", "turing_sgemm", "ampere_sgemm", "volta_scudnn", "turing_scudnn",
                               "ampere_scudnn", "simt_sgemm", "sgemm_largek_lds64", "dgrad_engine<float",
                               "wgrad_alg0_engine<float", "wgrad_alg1_engine<float", "implicit_convolve_sgemm<float",
                               "explicit_convolve_sgemm<float", "precomputed_convolve_sgemm<float"}) ||
            (containsAny(name, {"xmma_"}) && containsAny(name, {"f32f32_f32f32"}) && containsAny(name, {"_ffma"})));
}

/// PyTorch's kernels for the update of Adam and its kin, for lists of tensors or for one at a time.
std::function<bool(std::string_view)> unfusedUpdatesIn(const Evidence& evidence)
{
    const auto isForLists = [](std::string_view name) {
        return containsAny(name, {"multi_tensor_apply_kernel"}) && containsAny(name, {"at::native"}) &&
               !containsAny(name, {"Fused", "LpNorm"});
    };
    const auto dividesLists = [&](std::string_view name) {
        return isForLists(name) && containsAny(name, {"PointwiseOp"}) && containsAny(name, {"divides"});
    };
    if (evidence.kernelsNamed(dividesLists).count > 0)
        return isForLists;
    const bool dividesEach =
        evidence.kernelsNamed([](std::string_view name) { return containsAny(name, {"addcdiv_cuda_kernel"}); }).count >
        0;
    return [dividesEach](std::string_view name) {
        return dividesEach && containsAny(name, {"addcdiv_cuda_kernel", "addcmul_cuda_kernel", "::sqrt_kernel_cuda",
                                                 "lerp_scalar_kernel"});
    };
}

} // namespace

void findSmallGrids(const Evidence& evidence, std::vector<Fault>& found)
{
    // A shorter kernel is mostly its own start and end, and more blocks would not help it.
    constexpr double shortest = 20 * microsecond;
    Tally all;
    Tally small;
    double unused = 0;
    std::vector<SignatureId> signatures;
    const Tally* worst = nullptr;
    for (const Tally& kernel : evidence.kernels) {
        all.add(kernel);
        const Signature& signature = evidence.trace.signature(kernel.longest.signature);
        const std::uint64_t blocks = signature.launch.grid.volume();
        const auto isTold = [&](const Fault& each) {
            const auto* known = std::get_if<fault::InKernel>(&each.facts);
            return known && known->kind == KernelFault::Kind::SmallGrid &&
                   std::ranges::any_of(known->signatures, [&](SignatureId id) {
                       return shapeOf(evidence.trace, id) == shapeOf(evidence.trace, kernel.longest.signature);
                   });
        };
        if (blocks == 0 || blocks > evidence.multiprocessors() / 2 || kernel.mean() < shortest ||
            communicates(evidence.trace.text(signature.name)) || std::ranges::any_of(found, isTold))
            continue;
        small.add(kernel);
        signatures.push_back(kernel.longest.signature);
        unused += static_cast<double>(kernel.time) * (1 - (static_cast<double>(blocks) / evidence.multiprocessors()));
        worst = !worst || kernel.time > worst->time ? &kernel : worst;
    }
    // Kernels that run side by side may fill the GPU together.
    const Time concurrent = all.time - std::min(all.time, evidence.computing);
    if (const Time saving = static_cast<Time>(unused) - concurrent; worst && evidence.wouldShow(saving))
        found.push_back(
            {fault::SmallGrids{small.count, small.time, evidence.multiprocessors(), concurrent, std::move(signatures)},
             saving, worst->longest});
}

void findTellingKernels(const Evidence& evidence, std::vector<Fault>& found)
{
    constexpr std::uint32_t firstWithTensorCores = 7;
    constexpr std::uint32_t firstWithTf32 = 8;
    // Tensor cores are up to eight times as fast. A fused Adam reads and writes a third as much.
    constexpr double gainOfTensorCores = 7.0 / 8;
    constexpr double gainOfFusing = 2.0 / 3;
    constexpr double shortestProduct = 20 * microsecond;
    const auto add = [&](const auto& facts) {
        const auto saving = static_cast<Time>(static_cast<double>(facts.kernels.time) * facts.share);
        if (facts.kernels.count > 0 && evidence.wouldShow(saving))
            found.push_back({facts, std::min(saving, evidence.computing), facts.kernels.longest});
    };
    const std::uint32_t major = evidence.gpu.device.limits.computeMajor;
    if (const Tally products = evidence.kernelsNamed(multipliesInFp32);
        (major == 0 || major >= firstWithTensorCores) && products.mean() >= shortestProduct) {
        const auto convolves = [](std::string_view name) {
            return multipliesInFp32(name) && containsAny(name, {"cudnn", "conv", "fprop", "dgrad", "wgrad"});
        };
        const bool isOlder = containsAny(evidence.trace.nameOf(products.longest), {"volta_", "turing_"});
        add(fault::Fp32Products{{products, gainOfTensorCores, multipliesInFp32},
                                major == 0 ? !isOlder : major >= firstWithTf32,
                                evidence.kernelsNamed(convolves).count > 0});
    }
    const auto transposes = [](std::string_view name) { return containsAny(name, {"nchwToNhwc", "nhwcToNchw"}); };
    add(fault::LayoutTransposes{{evidence.kernelsNamed(transposes), 1, transposes}});
    const auto updates = unfusedUpdatesIn(evidence);
    add(fault::UnfusedOptimizer{{evidence.kernelsNamed(updates), gainOfFusing, updates}});
}

} // namespace warpline
