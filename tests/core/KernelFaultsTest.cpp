// Faults, source and baselines of launches that were analysed on a real GPU. casebook/kernels.py checks the findings.

#include "core/import/OpenTrace.h"
#include "core/present/findings/Findings.h"
#include "core/present/kernel/Baseline.h"
#include "core/present/kernel/SourceTables.h"
#include "core/store/Attaching.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Script.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

namespace warpline::test {
namespace {

using namespace testing;

std::string analysedKernel(const std::string& name)
{
    return WARPLINE_FIXTURES "/../casebook/recordings/kernels/" + name + ".wlt";
}

/// A copy of a recording, whose measurements can be changed.
class ChangedAnalysis : public Test {
protected:
    void open(const std::string& name, const std::function<void(Measurement&)>& change)
    {
        const TracePointer recorded = openTrace(analysedKernel(name));
        NewMeasurements changed{recorded->catalog().metrics};
        m_metrics = changed.metrics;
        for (const Event& launch : measuredLaunches(*recorded))
            change(changed.launches.emplace_back(*recorded->measurementOf(launch)));
        writeFile(m_folder / "run.wlt", readFile(analysedKernel(name)));
        attach(m_folder / "run.wlt", recorded->catalog().run, changed);
        m_trace = openTrace(m_folder / "run.wlt");
    }

    void set(Measurement& measurement, std::string_view counter, double value) const
    {
        for (Reading& reading : measurement.readings)
            reading.value = m_metrics[reading.metric].name.starts_with(counter) ? value : reading.value;
    }

    KernelFacts facts() const { return {*m_trace, measuredLaunches(*m_trace).front()}; }

    TempFolder m_folder;
    std::vector<Metric> m_metrics;
    TracePointer m_trace;
};

TEST(RecordedSource, BlamesTheLineThatConflictsAndNotOneThatWaits)
{
    const TracePointer trace = openTrace(analysedKernel("transpose"));
    const KernelFacts facts(*trace, measuredLaunches(*trace).front());
    EXPECT_THAT(memoryPage(facts).verdict, AllOf(HasSubstr("transpose.cu:17"), HasSubstr("L1 with shared memory")));
    EXPECT_THAT(limiterPage(facts).verdict, HasSubstr("(L1 with shared memory)"));
    EXPECT_THAT(sourcePage(facts).verdict, HasSubstr("transpose.cu:17 takes 32.0 passes"));
    // Each of 8192 × 8192 / 32 warps' loads takes 32 passes, and each store one.
    const CodeSums sums(facts.measurement.code);
    EXPECT_EQ(sums.byLine.at({0, 17}).counts.sharedPasses, 8192 * 8192);
    EXPECT_EQ(sums.byLine.at({0, 14}).counts.sharedPasses, 8192 * 8192 / 32);
    EXPECT_EQ(sums.all.counts.executed, facts["inst_executed"]);
}

TEST(RecordedSource, EachNodeOfAGraphHasItsOwnCounts)
{
    const TracePointer trace = openTrace(analysedKernel("nodes"));
    for (const Event& launch : measuredLaunches(*trace)) {
        const KernelFacts facts(*trace, launch);
        EXPECT_EQ(CodeSums(facts.measurement.code).all.counts.executed, facts["inst_executed"]);
        EXPECT_NEAR(facts["replay_duration_ns"].value(), static_cast<double>(launch.duration()), 2000);
    }
    EXPECT_THAT(measuredLaunches(*trace), SizeIs(12));
}

TEST(RecordedSource, IsReportedByLineAndByInstruction)
{
    const std::string path = analysedKernel("transpose");
    EXPECT_THAT(runWarpline({"report", "source", path}).out,
                ContainsRegex("transpose.cu:17 .* 32 .*tile\\[threadIdx.x\\]"));
    std::set<std::string> conflicting;
    for (const nlohmann::json& row :
         nlohmann::json::parse(runWarpline({"report", "source", path, "--by=instruction", "--format=json"}).out)) {
        if (row["shared_passes"] > row["shared_passes_ideal"])
            conflicting.insert(row["instruction"].get<std::string>().substr(0, 3) + " " + row["line"].dump());
    }
    EXPECT_THAT(conflicting, ElementsAre("LDS 17"));
}

TEST_F(ChangedAnalysis, WasteThatDoesNotSetThePaceIsNoFault)
{
    open("transpose", [&](Measurement& each) { set(each, "dram__throughput", 88); });
    EXPECT_THAT(kernelFaultsOf(facts()), IsEmpty());
    EXPECT_EQ(roofOf(facts()), Loads::Dram);
}

TEST_F(ChangedAnalysis, AtomicsSetThePaceAtAThirdOfTheirUnitsPeak)
{
    open("histogram", [&](Measurement& each) { set(each, "lts__d_atomic_input_cycles_active", 33); });
    EXPECT_GT(kernelFaultsOf(facts()).at(0).saving.likely, 0.9);
}

TEST_F(ChangedAnalysis, AFaultThatALineHasWithSeveralGridsIsToldOnce)
{
    const TracePointer recorded = openTrace(analysedKernel("transpose"));
    NewMeasurements measured{recorded->catalog().metrics};
    Script script;
    for (Time index = 0; index < 2; ++index) {
        const Time at = index * 1000;
        const Event launch =
            script.launch("transpose", at, at + 5, at + 1005, Script::defaultStream, index == 0 ? 4096 : 8192);
        measured.launches.emplace_back(*recorded->measurementOf(measuredLaunches(*recorded).front())).correlation =
            launch.correlation;
    }
    const std::string path = m_folder / "run.wlt";
    script.save(path);
    attach(path, openTrace(path)->catalog().run, measured);
    EXPECT_THAT(findingsOf(*openTrace(path)).all,
                ElementsAre(AllOf(Field(&Finding::kind, "bank-conflicts"),
                                  Field(&Finding::evidence, HasSubstr("ran 2 times")))));
}

TEST_F(ChangedAnalysis, WithoutCountsNothingIsSaidToBeAtItsRoof)
{
    open("blend", [](Measurement& each) {
        for (Instruction& instruction : each.code.instructions)
            instruction.counts = {};
    });
    EXPECT_EQ(roofOf(facts()), std::nullopt);
    EXPECT_THAT(sourcePage(facts()).verdict, HasSubstr("not counted"));
}

TEST_F(ChangedAnalysis, WithoutLinesTheFaultIsToldAndHowToGetThem)
{
    open("brighten", [](Measurement& each) {
        for (Instruction& instruction : each.code.instructions)
            instruction.place = {};
    });
    const Finding first = findingsOf(*m_trace).all.at(0);
    EXPECT_THAT(std::tie(first.kind, first.callSite, first.remedy),
                FieldsAre("uncoalesced", "", HasSubstr("-lineinfo")));
    EXPECT_THAT(runWarpline({"report", "source", m_folder / "run.wlt", "--by=instruction"}).out, HasSubstr("LDG"));
}

TEST_F(ChangedAnalysis, DoublesThatAreNeverFloatsAreMeantToBeDoubles)
{
    open("smoothstep", [](Measurement& each) {
        std::erase_if(each.code.instructions, [](const Instruction& one) { return one.text.starts_with("F2F.F32"); });
    });
    EXPECT_THAT(kernelFaultsOf(facts()), IsEmpty());
}

TEST_F(ChangedAnalysis, ALimiterNearAnEdgeOfItsRuleIsBorderline)
{
    for (const auto& [memory, note] : {std::pair(60.7, "borderline: another launch may come out as \"latency\"."),
                                       {59.5, "borderline: another launch may come out as \"memory\"."},
                                       {65.0, "from shared memory."}}) {
        open("transpose",
             [&, value = memory](Measurement& each) { set(each, "gpu__compute_memory_throughput", value); });
        EXPECT_THAT(limiterPage(facts()).verdict, EndsWith(note));
    }
}

TEST_F(ChangedAnalysis, ATailIsNotTakenFromARunThatTimingStretched)
{
    open("transpose", [](Measurement& each) { each.blocks.sms[0].busy *= 2, each.blocks.sms[0].end *= 2; });
    EXPECT_EQ(multiprocessorPage(facts()).finding, "even");
}

TEST_F(ChangedAnalysis, SharedAtomicsAreInTheDiagram)
{
    open("blend", [&](Measurement& each) { set(each, "sm__sass_data_bytes_mem_shared_op_atom", 2048); });
    EXPECT_THAT(std::get<MemoryPanel>(memoryPage(facts()).panels.at(0)).levels[MemoryPanel::Shared].written,
                StartsWith("2 KiB"));
}

TEST(Baseline, SaysWhichIsFasterAndWhyWhicheverWayRound)
{
    const TracePointer before = openTrace(analysedKernel("transpose"));
    const TracePointer after = openTrace(analysedKernel("transpose-mended"));
    const Event launch = measuredLaunches(*after).front();
    LaunchAnalysis mended(*after, launch);
    const LaunchAnalysis faulty = BaselineChoice{.trace = before}.requiredFor(*after, launch);
    const auto cause =
        AllOf(HasSubstr("keeps L1 with shared memory busy"), EndsWith("bank conflicts at transpose.cu:17."));
    EXPECT_THAT(whyFaster(mended, faulty), AllOf(StartsWith("This launch is 2."), cause));
    EXPECT_THAT(whyFaster(faulty, mended), AllOf(StartsWith("The baseline is 2."), cause));
    EXPECT_THAT(whyFaster(faulty, {*before, measuredLaunches(*before).back()}), HasSubstr("about as fast"));
    mended.compareWith(faulty);
    EXPECT_THAT(mended.pages,
                Each(Field(&AnalysisPage::figures, Contains(Field(&PageFigure::baseline, Ne(std::nullopt))))));
    EXPECT_EQ(changeWords(*mended.figure("shared_passes")), "-93.9%"); // 2 in place of 33.
    EXPECT_EQ(changeWords(*mended.figure("sectors")), "same");
}

TEST(Baseline, ThatIsNotThereIsAnErrorBeforeAnyOutput)
{
    const std::string path = analysedKernel("transpose");
    const TracePointer trace = openTrace(path);
    const EventId id = LaunchAnalysis(*trace, measuredLaunches(*trace).back()).id;
    const auto report = [&](const std::string& option, const std::string& value) {
        return runWarpline({"report", "analysis", path, "--launch", std::to_string(id), option, value});
    };
    EXPECT_THAT(report("--baseline", std::to_string(id + 1)), FieldsAre(1, "", HasSubstr("has not been analysed")));
    EXPECT_THAT(report("--baseline", "1"), FieldsAre(1, "", HasSubstr("no kernel has the id 1")));
    EXPECT_THAT(report("--baseline-trace", analysedKernel("blend")),
                FieldsAre(1, "", HasSubstr("no analysed launch of transpose")));
    EXPECT_THAT(report("--baseline-trace", analysedKernel("transpose-mended")),
                FieldsAre(0, HasSubstr("The baseline is 2."), ""));
}

TEST(KernelsTable, HasTheLimiterTheOccupancyAndTheGrid)
{
    const nlohmann::json row =
        nlohmann::json::parse(runWarpline({"report", "kernels", analysedKernel("decay"), "--format=json"}).out).at(0);
    EXPECT_EQ(row["limiter"], "small-grid");
    EXPECT_EQ(row["occupancy_theoretical_pct"], 100);
    EXPECT_EQ(row["grid_blocks"], 32);
}

} // namespace
} // namespace warpline::test
