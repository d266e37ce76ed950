// What operators, their projections and tensor memory say, on sketched traces.

#include "core/analysis/kernel/Choosing.h"
#include "core/analysis/operators/Peaks.h"
#include "core/derive/Passes.h"
#include "core/present/findings/Findings.h"
#include "core/present/operators/OperatorDetails.h"
#include "core/present/reports/Report.h"
#include "core/store/EventCursor.h"
#include "tests/support/Script.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace warpline::test {
namespace {

using namespace testing;

std::vector<Argument> inputsWith(const std::string& shapes, const std::string& types, const std::string& values = "[]")
{
    return {{"shapes", NestedList{shapes}}, {"dtypes", NestedList{types}}, {"values", NestedList{values}}};
}

std::vector<Argument> halfProduct(int m, int k, int n)
{
    return inputsWith(fmt::format("[[{0},{1}],[{1},{2}]]", m, k, n), R"(["c10::Half","c10::Half"])");
}

Device h100()
{
    return {.name = "NVIDIA H100 80GB HBM3", .limits = {.computeMajor = 9, .multiprocessors = 132}};
}

class Operators : public Test {
protected:
    struct Call {
        std::uint32_t line = 0; ///< Of model.py; 0 if Python did not call it.
        std::string module;
        std::vector<Argument> inputs;
        std::uint64_t sequence = 0;
        bool isBackward = false;
    };

    Operators() { m_script.catalog().devices = {h100()}; }

    Event call(std::string_view name, Time start, Time end, const Call& facts)
    {
        const std::string python(StackFrame::python);
        std::vector<StackFrame> frames;
        if (!facts.module.empty())
            frames.push_back({.function = std::string(moduleFramePrefix) + facts.module, .library = python});
        if (facts.line != 0)
            frames.push_back({"forward", "/src/model.py", facts.line, python});
        Dictionary& dictionary = m_script.builder().dictionary();
        Signature signature{.kind = EventKind::Operator,
                            .stack = {dictionary.intern(frames)},
                            .arguments = dictionary.intern(facts.inputs)};
        signature.set(Flag::Backward, facts.isBackward);
        return m_script.add(
            {.kind = TrackKind::Operators, .thread = Script::pid, .name = dictionary.intern(operatorTrackName)},
            signature, name, Script::micros(start, end), {.detail = facts.sequence});
    }

    void range(std::string_view name, Time start, Time end, std::string_view domain)
    {
        m_script.add(
            {.kind = TrackKind::Nvtx, .thread = Script::pid, .name = m_script.builder().dictionary().intern(domain)},
            {.kind = EventKind::Range}, name, Script::micros(start, end));
    }

    void memory(TensorAction action, Time at, std::uint64_t bytes, std::uint64_t address = 0)
    {
        m_script.add({.kind = TrackKind::TensorMemory, .thread = Script::pid},
                     {.kind = EventKind::TensorMemory, .subtype = static_cast<std::uint32_t>(action)}, nameOf(action),
                     Script::micros(at, at), {.amount = bytes, .detail = address});
    }

    /// Ten steps of 1 ms: a product of 100 µs forward, one of 200 backward, and 50 in the optimiser.
    void sketchTraining()
    {
        for (Time at = 0; at < 10'000; at += 1000) {
            const auto sequence = static_cast<std::uint64_t>(at + 1);
            call("aten::linear", at, at + 30, {12, "Net.layers.0", {}, sequence});
            call("aten::mm", at + 5, at + 25, {0, "", halfProduct(1024, 4096, 4096), sequence});
            m_script.launch("gemm", at + 10, at + 20, at + 120);
            call("autograd::engine::evaluate_function: MmBackward0", at + 40, at + 90, {});
            call("MmBackward0", at + 42, at + 80, {0, "", {}, sequence, true});
            call("aten::mm", at + 45, at + 70, {0, "", halfProduct(4096, 1024, 4096)});
            m_backward = m_script.launch("gemm_t", at + 50, at + 120, at + 320);
            range("Optimizer.step#SGD.step", at + 100, at + 140, annotationDomain);
            call("aten::add_", at + 105, at + 130, {20});
            m_script.launch("add", at + 110, at + 320, at + 370);
        }
    }

    const Trace& finish() { return *(m_trace = m_script.finish()); }

    /// The cells of some columns, with a space between them.
    static std::vector<std::string> rows(const Trace& trace, const std::string& by,
                                         std::initializer_list<std::string_view> keys,
                                         std::string_view report = "operators")
    {
        ReportOptions options;
        options.format = Format::Json;
        options.by = by;
        std::ostringstream out;
        reportNamed(report).write(out, trace, options);
        std::vector<std::string> all;
        for (const nlohmann::json& row : nlohmann::json::parse(out.str())) {
            std::string& text = all.emplace_back();
            for (const std::string_view key : keys) {
                const nlohmann::json& cell = row.at(std::string(key));
                text += (text.empty() ? "" : " ") + (cell.is_string() ? cell.get<std::string>()
                                                     : cell.is_null() ? "-"
                                                                      : fmt::format("{:.6g}", cell.get<double>()));
            }
        }
        return all;
    }

    std::vector<std::string> bars(Projected what) const
    {
        const TrackId view =
            m_trace->find({.kind = TrackKind::Projection, .context = 1, .subtype = static_cast<std::uint32_t>(what)})
                .value();
        std::vector<std::string> all;
        for (EventCursor cursor(*m_trace, std::array{view}, Script::micros(0, 999)); const Event* bar = cursor.next();)
            all.push_back(fmt::format("{} {}", labelOfProjection(*m_trace, m_trace->signature(bar->signature)),
                                      bar->duration() / microsecond));
        return all;
    }

    Finding findingOf(std::string_view kind) const
    {
        const Findings findings = findingsOf(*m_trace);
        const auto found = std::ranges::find(findings.all, kind, &Finding::kind);
        return found == findings.all.end() ? Finding() : *found;
    }

    Script m_script;
    TracePointer m_trace;
    Event m_backward;
};

TEST_F(Operators, BackwardWorkHasTheModuleAndLineOfItsForwardOperator)
{
    sketchTraining();
    const Trace& trace = finish();
    EXPECT_THAT(rows(trace, "pass", {"name", "calls", "gpu_ns", "step_gpu_ns"}),
                ElementsAre("backward 10 2e+06 200000", "forward 10 1e+06 100000", "optimizer 10 500000 50000"));
    EXPECT_THAT(rows(trace, "line", {"name", "gpu_ns", "cpu_ns"}),
                ElementsAre("model.py:12 3e+06 800000", "model.py:20 500000 250000"));
    EXPECT_THAT(
        rows(trace, "module", {"name", "gpu_ns", "total_gpu_ns"}),
        ElementsAre("Net 0 3e+06", "Net.layers 0 3e+06", "Net.layers.0 3e+06 3e+06", "(no module) 500000 500000"));
    EXPECT_THAT(rows(trace, "layer", {"name"}), Contains("Net.layers.*"));
    EXPECT_THAT(rows(trace, "name", {"name", "calls", "gpu_ns", "total_gpu_ns"}),
                IsSupersetOf({"aten::mm 20 3e+06 3e+06", "aten::linear 10 0 1e+06", "MmBackward0 10 0 2e+06"}));
    const std::vector<Details::Group> groups = describeOperatorOf(trace, m_backward);
    EXPECT_THAT(groups.at(0).figures,
                IsSupersetOf({FieldsAre("Called by", "MmBackward0"), FieldsAre("Line", "model.py:12"),
                              FieldsAre("Inputs", "fp16 4096×1024, 1024×4096"),
                              FieldsAre("Gradient of", "aten::mm, at 9.005000 ms")}));
}

TEST_F(Operators, APartOfTheTraceStillFindsTheForwardOperatorsBeforeIt)
{
    sketchTraining();
    finish();
    EXPECT_THAT(rows(*excerptOf(m_trace, Script::micros(5035, 5300)), "line", {"name", "gpu_ns"}),
                ElementsAre("model.py:12 200000", "model.py:20 0"));
}

TEST_F(Operators, RatesAreHeldAgainstThePeakOfTheirType)
{
    sketchTraining();
    const Trace& trace = finish();
    // 2 × 1024 × 4096 × 4096 in 100 µs, of 132 × 4096 × 1.83 GHz.
    EXPECT_THAT(rows(trace, "shapes", {"shapes", "flops", "flops_per_s", "peak_pct"}),
                Contains("[[1024,4096],[4096,4096]] 3.43597e+11 3.43597e+14 34.7268"));
    EXPECT_THAT(rows(trace, "total", {"with_operator_pct", "step_flops"}), ElementsAre("100 6.87195e+10"));
    // Ten times 69.45 µs at the peak, in the 9.36 ms from the first kernel to the last.
    EXPECT_NEAR(std::stod(rows(trace, "total", {"utilization_pct"}).at(0)), 7.42, 0.01);
}

TEST_F(Operators, FlopsAreNotSummedWhereThoseOfAConvolutionAreLacking)
{
    sketchTraining();
    for (Time at = 500; at < 10'000; at += 1000) {
        call("aten::convolution", at, at + 20, {12, "", inputsWith("[[8,3,32,32],[4,3,3,3]]", R"(["float","float"])")});
        m_script.launch("conv", at + 5, at + 10, at + 400);
    }
    EXPECT_THAT(rows(finish(), "total", {"step_flops", "utilization_pct"}), ElementsAre("- -"));
    EXPECT_THAT(rows(*m_trace, "line", {"name", "flops"}), Contains("model.py:12 -"));
}

TEST_F(Operators, ModulesOperatorsAndRangesAreProjectedOverTheirWork)
{
    sketchTraining();
    range("both", 0, 95, "");
    finish();
    EXPECT_THAT(bars(Projected::Modules),
                ElementsAre("Forward 100", "layers.0 100", "Backward 200", "layers.0 200", "Optimiser 50"));
    EXPECT_THAT(bars(Projected::Operators),
                ElementsAre("aten::linear 100", "aten::mm 100", "MmBackward0 200", "aten::mm 200", "aten::add_ 50"));
    EXPECT_THAT(bars(Projected::Ranges), ElementsAre("both 300", "Optimizer.step#SGD.step 50"));
    EXPECT_THAT(rows(*m_trace, "", {"name", "gpu_ns"}, "nvtx"),
                ElementsAre("Optimizer.step#SGD.step 500000", "both 300000"));
}

TEST_F(Operators, XlasRangesAreOperators)
{
    range("XlaModule:#hlo_module=jit_step,program_id=3#", 0, 100, xlaDomain);
    range("Thunk:#name=jit(step)/transpose(jvp(Mlp))/dot_general,hlo_op=custom-call.2#", 5, 30, xlaDomain);
    m_script.launch("gemm", 10, 20, 50);
    range("Thunk:#name=jit(step),hlo_op=loop_add_fusion.12#", 35, 60, xlaDomain);
    m_script.launch("loop_add_fusion_12", 40, 50, 60);
    EXPECT_THAT(rows(finish(), "name", {"name", "total_gpu_ns", "module", "pass"}),
                ElementsAre("dot_general 30000 jit(step).transpose(jvp(Mlp)) backward",
                            "loop_add_fusion 10000 jit(step) -", "jit_step 40000 - -"));
}

TEST_F(Operators, AnOddSizeIsBlamedOnlyIfTheKernelIsOneForSuchSizes)
{
    for (Time at = 0; at < 40'000; at += 4000) {
        call("aten::mm", at, at + 20, {30, "Net.head", halfProduct(4096, 768, 50257)});
        m_script.launch("cutlass_75_tensorop_f16_s1688gemm_256x128_tn_align1", at + 5, at + 30, at + 2030);
        call("aten::mm", at + 20, at + 40, {31, "", halfProduct(4097, 768, 50304)});
        m_script.launch("nvjet_tst_256x128", at + 25, at + 2030, at + 4030);
    }
    finish();
    const Finding found = findingOf("slow-matmul");
    EXPECT_EQ(found.title, "A size of 50257 keeps matrix products off the fast kernels");
    EXPECT_THAT(found.remedy, HasSubstr("50304"));
    EXPECT_EQ(found.callSite, "model.py:30");
    // 316 GFLOP take 533 µs at 60% of the peak.
    EXPECT_NEAR(static_cast<double>(found.saving) / static_cast<double>(found.steps), 1'467'400, 1000);
}

TEST_F(Operators, ElementwiseOperatorsOfOneSizeInOneFunctionAreAChain)
{
    for (Time at = 0; at < 6000; at += 600) {
        for (Time index = 0; index < 6; ++index) {
            const Time start = at + (10 * index);
            call(index == 3 ? "aten::sum" : (index % 2 == 0 ? "aten::mul" : "aten::add"), start, start + 8,
                 {40, "", inputsWith("[[1000000],[]]", R"(["float","Scalar"])")});
            m_script.launch(fmt::format("kernel{}", index), start + 2, at + 100 + (100 * index),
                            at + 200 + (100 * index));
        }
    }
    finish();
    const Finding found = findingOf("unfused-elementwise");
    EXPECT_EQ(found.title, "Elementwise operators in `forward` (model.py:40) could be fused");
    // The last two of a step and the first three of the next are one chain.
    EXPECT_NEAR(static_cast<double>(found.saving) / static_cast<double>(found.steps), 400'000, 25'000);
}

TEST_F(Operators, CopiesOfOneTensorAfterAnotherAreNoChain)
{
    for (Time at = 0; at < 6000; at += 100) {
        call("aten::copy_", at / 10, (at / 10) + 8,
             {40, "", inputsWith("[[1000000],[1000000]]", R"(["float","float"])")});
        m_script.launch(fmt::format("cast{}", at % 600), (at / 10) + 2, at + 100, at + 200);
    }
    finish();
    EXPECT_EQ(findingOf("unfused-elementwise").kind, "");
}

TEST_F(Operators, WorkOutsideAnyOperatorHasARowAndItsPass)
{
    sketchTraining();
    for (Time at = 0; at < 10'000; at += 1000)
        m_script.launch("multi_tensor_apply_kernel", at + 132, at + 370, at + 720);
    const Trace& trace = finish();
    EXPECT_THAT(rows(trace, "name", {"name", "gpu_ns", "pass"}), Contains("(no operator) 3.5e+06 optimizer"));
    EXPECT_THAT(rows(trace, "total", {"with_operator_pct"}), ElementsAre("50"));
}

TEST_F(Operators, FlopsAreNotSummedWhereACompiledRegionHidesAProduct)
{
    sketchTraining();
    for (Time at = 500; at < 10'000; at += 1000) {
        call("CompiledFunction", at, at + 20, {12});
        m_script.launch("nvjet_tst_256x128", at + 5, at + 10, at + 400);
    }
    EXPECT_THAT(rows(finish(), "total", {"step_flops"}), ElementsAre("-"));
}

TEST_F(Operators, AWaitInsideAnOperatorIsNamedByIt)
{
    for (Time at = 0; at < 100'000; at += 10'116) {
        call("aten::index", at + 8, at + 4012, {50});
        call("aten::nonzero", at + 9, at + 4011, {});
        m_script.blockingCopy(at, 6000);
    }
    finish();
    EXPECT_THAT(findingOf("blocking-copy").title, StartsWith("A wait hidden in aten::index at "));
    EXPECT_THAT(findingOf("blocking-copy").remedy, HasSubstr("torch.where"));
}

TEST_F(Operators, ThePeakIsSplitAmongTheLinesThatHoldIt)
{
    using enum TensorAction;
    m_script.launch("any", 0, 10, 900);
    memory(Reserve, 1, 4096);
    memory(Allocate, 2, 1000);
    for (const Time at : {100, 200, 300}) {
        call("aten::softmax", at, at + 20, {at == 300 ? 61U : 60U, "Net.layers." + std::to_string(at)});
        call("aten::empty", at + 5, at + 10, {});
        memory(Allocate, at + 7, 512, static_cast<std::uint64_t>(at));
    }
    memory(Free, 250, 100, 99); // From before the recording.
    memory(Free, 400, 512, 100);
    memory(OutOfMemory, 500, 1 << 20);
    m_script.catalog().run.ending = Ending::Exited;
    EXPECT_THAT(
        rows(finish(), "", {"name", "call_site", "module", "bytes", "allocated_bytes", "reserved_bytes"}, "memory"),
        ElementsAre("aten::softmax model.py:60 Net.layers 1024 2436 4096",
                    "(from before the recording) - - 900 2436 4096",
                    "aten::softmax model.py:61 Net.layers.300 512 2436 4096"));
    EXPECT_EQ(findingOf("out-of-memory").kind, "");
}

TEST_F(Operators, ARunThatFailsAfterRunningOutOfMemoryIsToldWhoHeldIt)
{
    m_script.launch("any", 0, 10, 900);
    memory(TensorAction::Reserve, 1, 2048);
    call("aten::cat", 100, 120, {70});
    memory(TensorAction::Allocate, 110, 2048, 5);
    call("aten::mm", 200, 220, {71});
    memory(TensorAction::OutOfMemory, 210, 1024);
    m_script.catalog().run.ending = Ending::Exited;
    m_script.catalog().run.status = 1;
    const Finding first = findingsOf(finish()).all.at(0);
    EXPECT_EQ(first.title, "The GPU ran out of memory at model.py:71");
    EXPECT_THAT(first.evidence, EndsWith("Most is held by aten::cat at model.py:70 (2 KiB)."));
}

TEST_F(Operators, TheLaunchesToAnalyseCarryTheKernelsTimeInASteadyStep)
{
    for (Time at = 0; at < 10'000; at += 1000) {
        m_script.launch("first", at, at + 10, at + 20);
        m_script.launch("add", at + 10, at + 20, at + 22, Script::defaultStream, 1);
        m_script.launch("add", at + 20, at + 26, at + 28, Script::defaultStream, 1);
        call("aten::add", at + 28, at + 38, {80, "Net.mlp"});
        m_script.launch("add", at + 30, at + 40, at + 900);
    }
    const Trace& trace = finish();
    const auto ofLength = [](Time micros) { return Property(&Event::duration, micros * microsecond); };
    const auto isMlp = [](const std::string& path) { return path.ends_with("mlp"); };
    EXPECT_THAT(chooseLaunches(trace, {.mostKernels = 1}), ElementsAre(ofLength(860)));
    EXPECT_THAT(chooseLaunches(trace, {.mostKernels = 1, .skip = 0}), ElementsAre(ofLength(2), ofLength(2)));
    EXPECT_THAT(chooseLaunches(trace, {.count = 1, .modules = isMlp}), ElementsAre(ofLength(860)));
    EXPECT_THAT(chooseLaunches(trace, {.operators = isMlp}), IsEmpty());
}

TEST(OperatorCosts, FollowFromShapesAndValues)
{
    const auto flopsOf = [](std::string_view name, const std::vector<Argument>& inputs) {
        return costOf(name, inputsOf(inputs)).value_or(OperatorCost{.flops = -1}).flops;
    };
    const std::string floats = R"(["float","float","float","","","","","","","",""])";
    EXPECT_EQ(flopsOf("aten::baddbmm", inputsWith("[[1],[5,2,3],[5,3,4]]", floats)), 2 * 5 * 2 * 3 * 4);
    // 224 pixels become 112, in 4 groups of 2 channels.
    EXPECT_EQ(flopsOf("aten::convolution", inputsWith("[[2,8,224,224],[16,2,7,7],[],[],[],[],[],[],[]]", floats,
                                                      R"(["","","","[2, 2]","[3]","[1, 1]","False","[0, 0]","4"])")),
              2.0 * 2 * 16 * 112 * 112 * 2 * 49);
    const std::string heads = "[[2,8,128,64],[2,8,128,64],[2,8,128,64],[],[]]";
    EXPECT_EQ(
        flopsOf("aten::_scaled_dot_product_flash_attention", inputsWith(heads, floats, R"(["","","","0.","False"])")),
        4.0 * 2 * 8 * 128 * 128 * 64);
    EXPECT_EQ(
        flopsOf("aten::_scaled_dot_product_flash_attention", inputsWith(heads, floats, R"(["","","","0.","True"])")),
        2.0 * 2 * 8 * 128 * 128 * 64);
    EXPECT_EQ(costOf("aten::mul", inputsOf(inputsWith("[[10],[10],[10]]", floats))).value_or(OperatorCost()).bytes, 120)
        << "the third is out=";
    for (const std::string shapes : {"[]", "[[3]]", "[[[1,2]],[\"x\"]]", "{", "[[2,2]]"})
        EXPECT_EQ(flopsOf("aten::mm", inputsWith(shapes, floats)), -1) << shapes;
}

TEST(OperatorCosts, PeaksAreThoseOfTheDataSheets)
{
    const Device a100{.name = "NVIDIA A100-SXM4-40GB",
                      .memoryBytes = 40ULL << 30,
                      .limits = {.computeMajor = 8, .multiprocessors = 108}};
    EXPECT_NEAR(peakFlopsOf(a100, NumberType::Half), 312e12, 1e12);
    EXPECT_EQ(peakBandwidthOf(a100), 1555e9);
    EXPECT_NEAR(peakFlopsOf(h100(), NumberType::Tf32), 495e12, 1e12);
    EXPECT_NEAR(peakFlopsOf({.name = "NVIDIA GeForce RTX 4090", .clockKhz = 2'520'000, .limits = {8, 9, 128}},
                            NumberType::Half),
                165e12, 1e12);
    EXPECT_EQ(peakFlopsOf({.name = "NVIDIA RTX A1000", .limits = {8, 6, 18}}, NumberType::Half), 0);
}

} // namespace
} // namespace warpline::test
