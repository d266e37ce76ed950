// What host samples and a card's sensors say, on sketched traces.

#include "core/derive/Passes.h"
#include "core/import/OpenTrace.h"
#include "core/model/Sensors.h"
#include "core/present/Rows.h"
#include "core/present/ShortNames.h"
#include "core/present/Summary.h"
#include "core/present/findings/Findings.h"
#include "core/present/gaps/GapDetails.h"
#include "core/present/host/HostDetails.h"
#include "core/present/reports/Report.h"
#include "core/query/HostStacks.h"
#include "core/query/Queries.h"
#include "core/store/EventCursor.h"
#include "tests/support/Samples.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Script.h"

#include <gmock/gmock.h>

#include <sstream>

namespace warpline::test {
namespace {

using namespace testing;

std::string hostReport(const Trace& trace, const std::string& by, HostView view = {}, std::string_view name = "host")
{
    ReportOptions options;
    options.format = by == "folded" ? Format::Table : Format::Csv;
    options.by = by;
    options.host = view;
    std::ostringstream out;
    reportNamed(name).write(out, trace, options);
    return out.str();
}

/// Steps of 10.1 ms: a kernel of 4 ms, an innocent copy of its result, and 6 ms that `fill` gives samples for.
class HostLoop : public Test {
protected:
    static constexpr Time stepLength = 10'116;

    const Trace& sketch(const std::function<void(Time from, Time to)>& fill)
    {
        for (Time at = 0; at < 10 * stepLength; at += stepLength) {
            m_script.blockingCopy(at, 6000);
            m_script.sample(ThreadState::Running, {"train", "torch/_tensor.py/item"}, at, at + 4010);
            fill(at + 4010, at + 10'010);
            m_script.sample(ThreadState::Running, {"train"}, at + 10'010, at + stepLength);
        }
        m_trace = m_script.finish();
        return *m_trace;
    }

    Finding first() const { return findingsOf(*m_trace).all.at(0); }

    Track worker(std::uint32_t pid, std::uint32_t parent = Script::pid)
    {
        m_script.catalog().processes.push_back(
            {.host = "node", .pid = pid, .parentPid = parent, .name = "worker", .complete = true, .isHostOnly = true});
        return {.process = static_cast<std::uint32_t>(m_script.catalog().processes.size() - 1), .thread = pid};
    }

    Script m_script;
    TracePointer m_trace;
};

TEST_F(HostLoop, TheFindingAndTheGapNameTheFunctionAndNotTheCopyBeforeIt)
{
    const Trace& trace = sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Running, {"train", "augment", "numpy/core.py/roll"}, from, to);
    });
    EXPECT_EQ(first().kind, "host-code");
    EXPECT_EQ(first().title, "The GPU waits for `augment` (app.py:7)");
    EXPECT_THAT(
        first().evidence,
        MatchesRegex("The GPU waits (5.99|6.00). ms of each 10.1. ms step .* running in `augment` \\(app.py:7\\)."));
    EXPECT_EQ(first().callSite, "app.py:7");
    EXPECT_EQ(sentenceOn(trace, explainBar(trace, first().example)),
              "Idle for 6.014 ms: a blocking 4-byte copy at solver.cu:88 emptied the queue, then the CPU spent 6.000 "
              "ms running in `augment` (app.py:7).");
    EXPECT_THAT(
        hostReport(trace, "gap", {}, "gaps"),
        AllOf(HasSubstr("host_function,host_state"), ContainsRegex("sync-copy,[^\n]*,augment,running,app.py:7,,,\n")));
    EXPECT_THAT(hostReport(trace, "place", {}, "gaps"),
                ContainsRegex("sync-copy,[^\n]*,10,[^\n]*,augment,running,app.py:7,,,\n"));
}

TEST_F(HostLoop, EachStateAndActivityHasItsOwnRemedy)
{
    for (const auto& [state, call, kind, remedy] :
         {std::tuple(ThreadState::Sleeping, "wait", "host-code", "Remove the sleep"),
          {ThreadState::Io, "read", "host-code", "Read ahead"},
          {ThreadState::Gc, "tidy", "host-code", "gc.freeze()"},
          {ThreadState::NoCore, "work", "host-code", "more cores"},
          {ThreadState::Running, "torch/utils/data/dataloader.py/__next__", "host-code", "Give it num_workers"},
          {ThreadState::Lock, "torch/_dynamo/convert_frame.py/_compile", "compiling", "TORCH_LOGS=recompiles"}}) {
        Script script;
        for (Time at = 0; at < 10 * stepLength; at += stepLength) {
            script.blockingCopy(at, 6000);
            script.sample(state, {"train", call}, at + 4010, at + 10'010);
        }
        const Finding found = findingsOf(*script.finish()).all.at(0);
        EXPECT_EQ(found.kind, kind);
        EXPECT_THAT(found.remedy, HasSubstr(remedy));
    }
}

TEST_F(HostLoop, ManySmallFunctionsCountAsTheirCallerAndTwoLargeOnesApart)
{
    sketch([&](Time from, Time to) {
        for (const std::string_view part : {"crop", "flip", "blur", "jitter"}) {
            m_script.sample(ThreadState::Running, {"train", "augment", part}, from, from + 1000);
            from += 1000;
        }
        m_script.sample(ThreadState::Sleeping, {"train", "log"}, from, to);
    });
    std::vector<std::string> titles;
    for (const Finding& each : findingsOf(*m_trace).all)
        titles.push_back(each.kind == "host-code" ? each.title : "");
    EXPECT_THAT(titles, UnorderedElementsAre("The GPU waits for `augment` (app.py:7)",
                                             "The GPU waits for `log` (app.py:3)", ""));
}

TEST_F(HostLoop, AWaitLeadsToTheWorkerThatWasBusyAndNotToAStrangerOrAWatchman)
{
    const Track busy = worker(101);
    const Track stranger = worker(102, 1);
    m_script.sample(ThreadState::Sleeping, {"watch"}, 0, 900'000, worker(103));
    const Trace& trace = sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Io, {"train", "torch/utils/data/dataloader.py/__next__"}, from, to,
                        {.thread = Script::pid}, BlockedOn::Pipe);
        m_script.sample(ThreadState::Running, {"train", "multiprocessing/process.py/_bootstrap", "augment"},
                        from - 1000, to - 1000, busy);
        m_script.sample(ThreadState::Running, {"other"}, from, to, stranger);
    });
    EXPECT_EQ(first().title, "The GPU waits for `augment` (app.py:7) in another process");
    EXPECT_THAT(first().remedy, HasSubstr("Raise num_workers"));
    EXPECT_THAT(hostReport(trace, "line"),
                AllOf(HasSubstr("101,101,augment,app.py:7,running,50000000,60000000,"),
                      HasSubstr("102,102,other,app.py:5,running,0,"), HasSubstr("103,103,watch,app.py:5,sleeping,0,")));
    EXPECT_THAT(hostReport(trace, "folded", {.isWaitedOnly = true}),
                HasSubstr("3 processes called worker;augment (app.py) 50000\n"));
    EXPECT_TRUE(summarize(trace).complete);
}

TEST_F(HostLoop, AThreadThatIsBlockedInStepWithTheWaitIsPreferredToABusyOneAndPoolsAtRestAreFoldedAway)
{
    m_script.sample(ThreadState::Running, {"heartbeat"}, 0, 900'000, {.thread = 7});
    m_script.sample(ThreadState::Lock, {"lib/pool.py/rest"}, 0, 900'000, {.thread = 9});
    const Trace& trace = sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Lock, {"train"}, from, to);
        m_script.sample(ThreadState::Sleeping, {"download"}, from + 100, to - 100, {.thread = 8});
    });
    EXPECT_THAT(first().title, StartsWith("The GPU waits for `download` "));
    EXPECT_THAT(first().evidence, HasSubstr("inferred"));
    EXPECT_THAT(hostReport(trace, "folded"), Not(HasSubstr("rest (pool.py)")));
    EXPECT_THAT(hostReport(trace, "folded", {.hasAllFrames = true}), HasSubstr("rest (pool.py)"));
}

TEST_F(HostLoop, AComprehensionCountsAsTheFunctionThatHasIt)
{
    sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Running, {"train", "augment", "<genexpr>"}, from, to);
    });
    EXPECT_EQ(first().title, "The GPU waits for `augment` (app.py:7)");
}

TEST_F(HostLoop, AWaitForTheAssemblerIsCompiling)
{
    const Track assembler = worker(101);
    m_script.catalog().processes.back().name = "ptxas";
    sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Lock, {"train"}, from, to);
        m_script.sample(ThreadState::Running, {}, from, to, assembler);
    });
    EXPECT_EQ(first().kind, "compiling");
    EXPECT_THAT(first().evidence, HasSubstr("compiling (ptxas) in `train`"));
}

TEST_F(HostLoop, AWaitForTheGilLeadsToItsHolder)
{
    sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Gil, {"train"}, from, to, {.thread = Script::pid}, BlockedOn::Unknown, 8);
        m_script.sample(ThreadState::Running, {"in_c"}, from - 500, to, {.thread = 7});
        m_script.sample(ThreadState::Running, {"log_metrics"}, from + 500, to, {.thread = 8});
    });
    EXPECT_EQ(first().title, "The GPU waits for the GIL, which `log_metrics` (app.py:11) holds");
}

TEST_F(HostLoop, TimesAreSummedInEachViewAndCutOffAtTheScope)
{
    const Trace& trace = sketch([&](Time from, Time to) {
        m_script.sample(ThreadState::Sleeping, {"train", "a;b", "lib/x.py/_inner", "lib/x.py/outer", "lib/x.py/deep"},
                        from, to);
    });
    EXPECT_THAT(hostReport(trace, "line"),
                StartsWith("pid,thread,function,call_site,state,idle_ns,total_ns,calling,process\n"
                           "100,100,\"a;b\",app.py:3,sleeping,60000000,60000000,outer,app\n"));
    EXPECT_THAT(hostReport(trace, "folded"),
                HasSubstr("Thread 100 (main);train (app.py);a,b (app.py);outer (x.py);[Sleeping] 60000\n"));
    EXPECT_THAT(hostReport(trace, "folded", {.hasAllFrames = true}),
                HasSubstr(";_inner (x.py);outer (x.py);deep (x.py);[Sleeping] 60000\n"));
    EXPECT_THAT(hostReport(trace, "bottom-up", {.isWaitedOnly = true}),
                ContainsRegex("kind\n[0-9.]+,60000000,60000000,0,0,,\\[Sleeping\\],0,state\n"));
    EXPECT_THAT(hostReport(trace, "top-down"), HasSubstr(",101160000,0,0,,Thread 100 (main),0,thread\n"));
    EXPECT_THAT(hostReport(*excerptOf(m_trace, Script::micros(7010, 15'126)), "line"),
                HasSubstr("\"a;b\",app.py:3,sleeping,4000000,4000000,"));
}

TEST_F(HostLoop, SamplesChangeNoListCountLengthOrIdOfEvents)
{
    Script plain;
    for (Time at = 0; at < 10 * stepLength; at += stepLength)
        plain.blockingCopy(at, 6000);
    m_script.sample(ThreadState::Running, {"idle"}, 0, 900'000, worker(101));
    const Trace& sampled =
        sketch([&](Time from, Time to) { m_script.sample(ThreadState::Running, {"augment"}, from, to); });
    const TracePointer without = plain.finish();
    for (const std::string_view report : {"trace", "summary", "steps"})
        EXPECT_EQ(hostReport(sampled, "", {}, report), hostReport(*without, "", {}, report));
    EXPECT_EQ(sampled.extent().end, 900 * millisecond);
    EXPECT_THAT(timelineRows(sampled, ShortNames(sampled)),
                IsSupersetOf({Field(&Row::title, "State"), Field(&Row::title, "Flame chart"),
                              Field(&Row::title, "1 process without CUDA")}));
}

TEST(FlameChart, HasABarForEachStretchOfAFunctionAtItsDepth)
{
    Script script;
    script.sample(ThreadState::Running, {"main", "load"}, 0, 10);
    script.sample(ThreadState::Io, {"main", "load", "lib/io.py/read", "lib/io.py/raw"}, 10, 20);
    script.sample(ThreadState::Running, {"main", "solve"}, 20, 30);
    script.sample(ThreadState::Running, {}, 30, 40);
    script.sample(ThreadState::Running, {"main"}, 40, 50);
    script.sample(ThreadState::Running, {}, 50, 20'000);
    script.sample(ThreadState::Running, {"main"}, 20'000, 20'010);
    const TracePointer trace = script.finish();
    const TrackId view = trace->find({.kind = TrackKind::FlameChart, .thread = Script::pid}).value();
    std::vector<std::tuple<std::string, std::uint32_t, Time, Time>> bars;
    for (EventCursor cursor(*trace, std::array{view}); const Event* bar = cursor.next();)
        bars.emplace_back(labelOfHostFunction(*trace, trace->signature(bar->signature)),
                          depthOf(*trace, view, *bar).value(), bar->start / microsecond, bar->end / microsecond);
    EXPECT_THAT(bars,
                ElementsAre(FieldsAre("main", 0, 0, 50), FieldsAre("load", 1, 0, 20), FieldsAre("read", 2, 10, 20),
                            FieldsAre("solve", 1, 20, 30), FieldsAre("main", 0, 20'000, 20'010)));
}

TEST(Frames, AFunctionLosesItsParametersAndKeepsItsScope)
{
    for (const auto& [symbol, name] :
         {std::pair("void Solver<float, 3>::sweep(std::vector<int> const&) const [clone .cold]", "Solver::sweep"),
          {"at::(anonymous namespace)::(anonymous namespace)::add(int)", "at::add"},
          {"main::{lambda(int)#1}::operator()(int) const", "main::{lambda#1}::operator()"},
          {"operator new(unsigned long)", "operator new"},
          {"bool operator<(A const&, A const&)", "operator<"},
          {"memcpy@@GLIBC_2.14", "memcpy"},
          {"", "app"}})
        EXPECT_EQ(functionOf({.function = symbol, .library = "/src/app"}), name);
}

TEST(Frames, TheUsersOwnAreToldFromLibraries)
{
    for (const StackFrame& frame : {StackFrame{"f", "/home/u/train.py", 1, "Python"},
                                    {"f", "train.py", 1, "Python"},
                                    {"solve()", "", 0, "/home/u/app"},
                                    {"solve()", "/home/u/a.cpp", 4, "/home/u/lib/libsolver.so"}})
        EXPECT_TRUE(isUsersOwn(frame)) << frame.file << frame.library;
    for (const StackFrame& frame : {StackFrame{"f", "/env/lib/python3.12/site-packages/a.py", 1, "Python"},
                                    {"f", "/usr/lib/python3.12/queue.py", 1, "Python"},
                                    {"f", "torch/nn/linear.py", 1, "Python"},
                                    {"push_back", "/usr/include/c++/12/vector", 4, "/home/u/app"},
                                    {"cudaMemcpy", "", 0, "/home/u/app"},
                                    {"read", "read.c", 26, "/opt/conda/lib/libc.so.6"},
                                    {"dgemm_", "", 0, "/opt/blas/lib/libblas.so.3"}})
        EXPECT_FALSE(isUsersOwn(frame)) << frame.file << frame.library;
}

TEST(Frames, ImportingACompilerIsNotCompiling)
{
    Script script;
    StackFrame import{"_find_and_load", "<frozen importlib._bootstrap>", 1, "Python"};
    StackFrame compiler{"<module>", "/site-packages/torch/_dynamo/convert_frame.py", 1, "Python"};
    const StackId importing = script.builder().dictionary().intern(std::array{compiler, import});
    const StackId compiling = script.builder().dictionary().intern(std::array{import, compiler});
    const TracePointer trace = script.finish();
    EXPECT_EQ(HostStacks(*trace).gistOf(importing).activity, HostActivity::Importing);
    EXPECT_EQ(HostStacks(*trace).gistOf(compiling).activity, HostActivity::Inductor);
}

/// Twenty steps. The last ten are throttled, and have that clock and kernel time.
Findings findingsWithClock(std::uint64_t megahertz, Time kernelTime)
{
    Script script;
    const auto read = [&](Sensor sensor, std::uint64_t value, Time start, Time end) {
        const auto subtype = static_cast<std::uint32_t>(sensor);
        script.add({.kind = TrackKind::Sensors, .subtype = subtype}, {.kind = EventKind::Reading, .subtype = subtype},
                   "reading", Script::micros(start, end), {.amount = value});
    };
    Time at = 100;
    for (Time step = 0; step < 20; at += step++ < 10 ? 1000 : kernelTime)
        script.launch("solve", 4 * step, at, at + (step < 10 ? 1000 : kernelTime));
    read(Sensor::SmClock, 2000, 0, 10'100);
    read(Sensor::SmClock, megahertz, 10'100, at);
    read(Sensor::Throttling, throttle::powerCap, 10'100, at);
    return findingsOf(*script.finish());
}

TEST(Throttling, IsAFindingOnlyAsFarAsTheLowerClockExplainsSlowerSteps)
{
    EXPECT_THAT(findingsWithClock(1600, 1250).all,
                ElementsAre(AllOf(Field(&Finding::title, "The GPU lowers its clock: power cap"),
                                  Field(&Finding::saving, AllOf(Gt(2490 * microsecond), Le(2500 * microsecond))))));
    EXPECT_THAT(findingsWithClock(1600, 1000).all, IsEmpty());
    EXPECT_THAT(findingsWithClock(1990, 1250).all, IsEmpty());
}

TEST(ImportedSamples, OfNsightSystemsJoinItsSamplesSwitchesAndCallsAndKeepTheOrigin)
{
    const TempFolder folder;
    writeFile(folder / "with", databaseFrom(std::string(nsightSql) + nsightHostSql));
    writeFile(folder / "without", databaseFrom(nsightSql));
    const TracePointer trace = openTrace(folder / "with");
    EXPECT_EQ(hostReport(*trace, "line"), "pid,thread,function,call_site,state,idle_ns,total_ns,calling,process\n"
                                          "1,9,solve,app,running,0,210,,\n"
                                          "1,9,nanosleep,libc.so.6,sleeping,0,180,,\n"
                                          "1,9,,,no-core,0,100,,\n"
                                          "1,9,,,running,0,20,,\n");
    EXPECT_EQ(hostReport(*trace, "", {}, "trace"), hostReport(*openTrace(folder / "without"), "", {}, "trace"));
}

TEST(ImportedSamples, OfPyTorchAreTheStretchesInWhichEachFunctionIsInnermost)
{
    const TempFolder folder;
    writeFile(
        folder / "t.json",
        R"([{"ph": "X", "cat": "python_function", "name": "train.py(3): step", "pid": 4, "tid": 4, "ts": 100, "dur": 100},
{"ph": "X", "cat": "python_function", "name": "<built-in function sleep>", "pid": 4, "tid": 4, "ts": 110, "dur": 30},
{"ph": "X", "cat": "python_function", "name": "<built-in method view of Tensor object at 0x7f3a>", "pid": 4, "tid": 4, "ts": 150, "dur": 90}])");
    EXPECT_EQ(hostReport(*openTrace(folder / "t.json"), "folded"),
              "Thread 4 (main);step (train.py) 20\n"
              "Thread 4 (main);step (train.py);view 50\n"
              "Thread 4 (main);step (train.py);sleep;[Sleeping] 30\n");
}

} // namespace
} // namespace warpline::test
