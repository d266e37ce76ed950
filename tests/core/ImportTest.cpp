// Each reader on small files that are written here.

#include "core/analysis/Occupancy.h"
#include "core/analysis/Summary.h"
#include "core/import/CallbackNames.h"
#include "core/import/JsonScanner.h"
#include "core/import/OpenTrace.h"
#include "core/store/Queries.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Traces.h"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <random>

namespace warpline::test {
namespace {

using namespace testing;

constexpr const char* nvprofSql = R"(
CREATE TABLE StringTable(_id_, value);
INSERT INTO StringTable VALUES (0, '-- null --'), (1, '_Z4stepPf'), (2, '/bin/app -n'), (3, 'solve'), (4, 'Old GPU');
CREATE TABLE CUPTI_ACTIVITY_KIND_NAME(objectKind, objectId, name);
INSERT INTO CUPTI_ACTIVITY_KIND_NAME VALUES (1, x'2a0000000000000000000000', 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE(id, name, uuid);
INSERT INTO CUPTI_ACTIVITY_KIND_DEVICE VALUES (0, 4, x'000102030405060708090a0b0c0d0e0f');
CREATE TABLE CUPTI_ACTIVITY_KIND_CONTEXT(contextId, nullStreamId);
INSERT INTO CUPTI_ACTIVITY_KIND_CONTEXT VALUES (1, 7);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(cbid, start, end, processId, threadId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 1700000000000000001, 1700000000000000011, 42, -2, 5);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL(name, end, start, contextId, streamId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1, 1700000000000000071, 1700000000000000021, 1, 7, 5), (1, 0, 0, 1, 7, 6);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(flags, timestamp, id, objectId, name, domain);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (4, 1700000000000000101, 1, x'2a000000feffffff', 0, 0),
                                              (2, 1700000000000000001, 1, x'2a000000feffffff', 3, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER(counterKind, value, start, end);
INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 4096, 1700000000000000030, 1700000000000000040), (3, 99, 1700000000000000025, 0);
)";

// Two processes, 1 and 2, whose correlation ids collide.
constexpr const char* nsightSql = R"(
CREATE TABLE StringIds(id, value);
INSERT INTO StringIds VALUES (1, 'step()'), (2, 'cudaLaunchKernel_v7000'), (3, 'cuLaunchKernel'), (4, 'cudaLaunchKernel'),
                             (5, 'cudaStreamSynchronize_v3020'), (6, 'by id');
CREATE TABLE TARGET_INFO_SESSION_START_TIME(utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, eventClass, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (-12, 25, 67, (1 << 48) + (1 << 24) + 9, 5, 4), (-10, 20, 0, (1 << 48) + (1 << 24) + 9, 5, 2),
    (30, 40, 1, (1 << 48) + (2 << 24) + 8, 5, 3), (50, 400, 0, (1 << 48) + (1 << 24) + 9, 6, 5);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, streamId, correlationId, globalPid, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 200, 7, 5, (1 << 48) + (2 << 24), 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, globalPid, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (150, 250, (1 << 48) + (1 << 24), 64, 1, 0, 2), (500, 600, (1 << 48) + (1 << 24), 4096, 11, 7, 7);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (300, 350, (1 << 48) + (1 << 24), 3);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(start, end, globalPid, correlationId, syncType);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (60, 390, (1 << 48) + (1 << 24), 6, 2);
CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES (1, 90, 59, NULL, 6, (1 << 48) + (1 << 24) + 9), (5, NULL, 59, 'open', NULL, (1 << 48) + (1 << 24) + 9);
)";

constexpr std::string_view kinetoJson = R"json({"traceEvents": [
{"ph": "X", "cat": "kernel", "name": "gemm<\u00b5\ud83d\ude00>", "pid": 0, "tid": 7, "ts": 120.001, "dur": 0.5,
 "args": {"device": 0, "stream": 7, "correlation": 3, "grid": [8, 1, 1], "block": [256, 1, 1], "registers per thread": 64, "shared memory": 0}},
{"ph": "X", "cat": "Memcpy", "name": "Memcpy DtoH (Device -> Pinned)", "pid": 0, "tid": "stream 9", "ts": 130, "dur": 0,
 "args": {"bytes": 4, "memory bandwidth (GB/s)": inf}},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 41, "tid": 42, "ts": 110, "dur": 5, "args": {"correlation": 3}},
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 41, "tid": 42, "ts": 100, "dur": 20, "args": {"Input Dims": [[1, 2], ["a", "b"]]}},
{"ph": "X", "cat": "gpu_user_annotation", "name": "no work", "pid": 0, "tid": 7, "ts": 100, "dur": 900},
{"ph": "M", "name": "thread_name", "pid": 41, "tid": 42, "args": {"name": "thread 42 (autograd)"}}, {}],
"baseTimeNanoseconds": 1700000000000000000,
"deviceProperties": [{"id": 0, "name": "H200", "computeMajor": 9, "computeMinor": 0, "maxThreadsPerBlock": 1024, "warpSize": 32,
 "maxThreadsPerMultiprocessor": 2048, "regsPerBlock": 65536, "regsPerMultiprocessor": 65536, "sharedMemPerMultiprocessor": 233472}]})json";

class Importing : public Test {
protected:
    std::string fresh() { return m_folder / ("a %41?#" + std::to_string(++m_files)); }

    std::string fileOf(std::string_view bytes)
    {
        std::string path = fresh();
        writeFile(path, bytes);
        return path;
    }

    std::string databaseOf(const std::string& sql)
    {
        std::string path = fresh();
        sqlite3* database = nullptr;
        ::sqlite3_open(path.c_str(), &database);
        EXPECT_EQ(::sqlite3_exec(database, ("PRAGMA page_size = 512; BEGIN;" + sql + "; COMMIT").c_str(), nullptr,
                                 nullptr, nullptr),
                  SQLITE_OK)
            << ::sqlite3_errmsg(database);
        ::sqlite3_close(database);
        return path;
    }

    static std::string filtered(const std::string& path, const std::string& pipeline)
    {
        return Child({"sh", "-c", "cat \"$0\" | " + pipeline, path}).wait().out;
    }

    std::string sessionOf(const std::string& sql)
    {
        const std::string data = filtered(databaseOf(sql), "gzip | base64");
        return "<?xml version=\"1.0\"?>\n<session version=\"2\"><timelinepdm><pdm><split>" + data.substr(0, 101) +
               "</split><split>" + data.substr(101) + "</split></pdm></timelinepdm></session>";
    }

    /// Two kernels, with `between` between them.
    TracePointer kernelsAround(const std::string& between)
    {
        const std::string kernel = R"({"ph": "X", "cat": "kernel", "name": "k", "ts": 5, "dur": 1})";
        return openTrace(fileOf("[" + kernel + ",\n" + between + ",\n" + kernel + "]"));
    }

    TempFolder m_folder;
    int m_files = 0;
};

TEST_F(Importing, NvprofsDatabaseAndTheVisualProfilersSessionGiveTheSameTrace)
{
    for (const std::string& path : {databaseOf(nvprofSql), fileOf(sessionOf(nvprofSql))}) {
        const TracePointer trace = openTrace(path);
        const Event kernel = onlyEvent(*trace, "step(float*)");
        EXPECT_EQ(kernel.range(), (TimeRange{20, 70}));
        EXPECT_EQ(launchOf(*trace, kernel).call, onlyEvent(*trace, "cudaLaunchKernel"));
        EXPECT_EQ(trace->catalog().findStream(trace->trackOf(kernel))->kind, StreamKind::LegacyDefault);
        EXPECT_EQ(onlyEvent(*trace, "solve").range(), (TimeRange{0, 100}));
        EXPECT_EQ(trace->trackOf(onlyEvent(*trace, "solve")).thread, 0xFFFFFFFE);
        EXPECT_EQ(onlyEvent(*trace, "CPU page fault").amount, 0U);
        EXPECT_EQ(titleOf(trace->catalog().processes.at(0)), "app (42)");
        const Summary summary = summarize(*trace);
        EXPECT_THAT(std::tuple(summary.lost, summary.migrations, summary.gpus.at(0).gpu.device.uuid),
                    FieldsAre(1, 1, "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f"));
    }
}

TEST_F(Importing, NsightsTrapsAreAvoided)
{
    const TracePointer trace = openTrace(databaseOf(nsightSql));
    EXPECT_EQ(trace->catalog().run.originUnixNs, 1'699'999'999'999'999'990);
    EXPECT_EQ(onlyEvent(*trace, "cudaLaunchKernel").duration(), 30);
    EXPECT_EQ(launchOf(*trace, onlyEvent(*trace, "step()")).call, onlyEvent(*trace, "cuLaunchKernel"));
    EXPECT_EQ(trace->signature(onlyEvent(*trace, "Memcpy HtoD").signature).source, MemoryKind::Pageable);
    EXPECT_THAT(eventsNamed(*trace, "Stream synchronise"), SizeIs(1));
    EXPECT_EQ(onlyEvent(*trace, "open").end, onlyEvent(*trace, "by id").end);
    const Summary summary = summarize(*trace);
    EXPECT_THAT(std::tuple(summary.copies, summary.migrations, summary.gpus.at(0).busy, summary.gpus.at(0).idle()),
                FieldsAre(1, 1, 200, 50));
}

TEST_F(Importing, ADatabasesViewsAndExpressionsAreNotRunAndItIsLeftAsItWas)
{
    const std::string path = databaseOf(R"(CREATE TABLE StringIds(id, value);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET(start, end, bytes AS (end * 2));
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (1, 2);
        CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1 AS start, 2 AS end)");
    const std::string before = readFile(path);
    const TracePointer trace = openTrace(path);
    EXPECT_THAT(eventsOf(*trace), ElementsAre(Field(&Event::amount, 0)));
    EXPECT_EQ(trace->catalog().run.originUnixNs, 0);
    EXPECT_EQ(readFile(path), before);
    EXPECT_THAT(m_folder.names(), SizeIs(1));
}

TEST_F(Importing, ADatabaseThatIsCutShortGivesItsFirstRowsAndSaysSo)
{
    const std::string whole = readFile(databaseOf(R"(CREATE TABLE StringIds(id, value);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT i * 10, i * 10 + 5 FROM n)"));
    const Summary summary = summarize(*openTrace(fileOf(whole.substr(0, whole.size() / 1024 * 512))));
    EXPECT_THAT(summary.kernels, AllOf(Gt(300U), Lt(1000U)));
    EXPECT_FALSE(summary.complete);
    EXPECT_THAT(summary.warnings, Contains(HasSubstr("cut short")));
}

TEST_F(Importing, PyTorchsJsonReadsPlainOrPackedWithItsKeysInAnyOrder)
{
    for (const std::string& path : {fileOf(kinetoJson), fileOf(filtered(fileOf(kinetoJson), "gzip")),
                                    fileOf("\xEF\xBB\xBF" + std::string(kinetoJson))}) {
        const TracePointer trace = openTrace(path);
        const Event kernel = onlyEvent(*trace, "gemm<µ😀>");
        EXPECT_EQ(trace->catalog().run.originUnixNs, 1'700'000'000'000'100'000);
        EXPECT_EQ(kernel.range(), (TimeRange{20'001, 20'501}));
        EXPECT_EQ(launchOf(*trace, kernel).call, onlyEvent(*trace, "cudaLaunchKernel"));
        EXPECT_EQ(theoreticalOccupancy(trace->catalog().devices.at(0).limits, trace->signature(kernel.signature))
                      .value()
                      .percent,
                  50);
        const Event copy = onlyEvent(*trace, "Memcpy DtoH");
        EXPECT_THAT(std::pair(trace->trackOf(copy).stream, trace->signature(copy.signature).destination),
                    Pair(9, MemoryKind::Pinned));
        EXPECT_EQ(trace->trackOf(onlyEvent(*trace, "aten::mm")).kind, TrackKind::Operators);
        EXPECT_EQ(trace->catalog().labelOf(0, Labelled::Thread, 42), "autograd");
        EXPECT_THAT(std::pair(summarize(*trace).gpus.at(0).busy, summarize(*trace).warnings), Pair(500, IsEmpty()));
    }
}

TEST_F(Importing, NamesThatAreNotValidJsonAreKeptAsWrittenAndCounted)
{
    for (const std::string name : {R"(C:\new\Users\a.py)", "say \"x\", y\n", "a\x02z", "bad \xff"}) {
        const TracePointer trace =
            kernelsAround(R"({"ph": "X", "cat": "kernel", "name": ")" + name + R"(", "ts": 9, "dur": 1})");
        EXPECT_EQ(countByName(*trace, EventKind::Kernel), (Counts{{"k", 2}, {name, 1}}));
        EXPECT_THAT(summarize(*trace).warnings,
                    ElementsAre("1 record of the file had text that is not valid JSON, and it was repaired."));
    }
}

TEST_F(Importing, AnEventThatCannotBeReadCostsOnlyItself)
{
    for (const std::string& broken :
         {std::string(R"({"ph": "X", cat": "kernel"})"), R"({"args": )" + std::string(100'000, '['),
          R"({"name": ")" + std::string(3 * JsonScanner::longestToken, 'x') + "\"}"}) {
        const Summary summary = summarize(*kernelsAround(broken));
        EXPECT_EQ(summary.kernels, 2U);
        EXPECT_THAT(summary.warnings, ElementsAre("1 record of the file could not be read."));
    }
}

TEST_F(Importing, JsonCutAnywhereInItsEventsKeepsTheWholeOnesAndIsIncomplete)
{
    const std::size_t firstEnd = kinetoJson.find("}},") + 2;
    for (std::size_t size = kinetoJson.find('[') + 1; size < kinetoJson.find("{}]"); size += 3) {
        const Summary summary = summarize(*openTrace(fileOf(kinetoJson.substr(0, size))));
        ASSERT_EQ(summary.kernels, size >= firstEnd ? 1U : 0U) << size;
        ASSERT_FALSE(summary.complete) << size;
    }
}

TEST_F(Importing, WhatCannotBeReadIsNamedWithTheWayForward)
{
    const auto errorFor = [](const std::string& path) { return errorFrom([&] { openTrace(path); }); };
    writeFile(m_folder / "run.nsys-rep", "closed");
    EXPECT_THAT(errorFor(m_folder / "run.nsys-rep"),
                HasSubstr("nsys export --type=sqlite " + m_folder / "run.nsys-rep"));
    EXPECT_THAT(errorFor(databaseOf("CREATE TABLE t(a)")), HasSubstr("not one that nvprof"));
    EXPECT_THAT(errorFor(fileOf(filtered(databaseOf(nvprofSql), "gzip"))), HasSubstr("gunzip"));
    EXPECT_THAT(errorFor(fileOf(R"({"name": "package"})")), HasSubstr("no traceEvents"));
    EXPECT_THAT(errorFor(fileOf("<?xml?><session version=\"1\"/>")), HasSubstr("no timeline"));
}

TEST_F(Importing, MutatedFilesOpenOrGiveAnError)
{
    std::mt19937 random(1);
    for (const std::string& whole : {readFile(databaseOf(nvprofSql)), readFile(databaseOf(nsightSql)),
                                     sessionOf(nvprofSql), std::string(kinetoJson)}) {
        int opened = 0;
        for (int round = 0; round < 300; ++round) {
            std::string bytes = whole;
            for (int change = 0; change <= round % 3; ++change)
                bytes[random() % bytes.size()] =
                    round % 2 == 0 ? static_cast<char>(random()) : whole[random() % whole.size()];
            const std::string path = fileOf(bytes);
            const std::string error = errorFrom([&] { summarize(*openTrace(path)); });
            opened += error.empty() ? 1 : 0;
            ASSERT_TRUE(error.empty() || error.starts_with(path)) << error;
        }
        EXPECT_GT(opened, 0);
    }
}

TEST(ImportedValues, MicrosecondsBecomeNanosecondsWithoutADouble)
{
    EXPECT_EQ(parseMicroseconds("1712345678901234.567"), 1'712'345'678'901'234'567);
    EXPECT_EQ(parseMicroseconds("7"), 7000);
    EXPECT_EQ(parseMicroseconds("-0.0015"), -2);
    EXPECT_EQ(parseMicroseconds("1.5e+3"), 1'500'000);
    EXPECT_EQ(parseMicroseconds("25E-3"), 25);
    for (const char* text : {"", "inf", "1e", "1.2.3", "99999999999999999999"})
        EXPECT_EQ(parseMicroseconds(text), std::nullopt) << text;
}

TEST(ImportedValues, CallsAreNamedByTheirNumbers)
{
    EXPECT_THAT((std::vector{callbackName(false, 20), callbackName(false, 165), callbackName(true, 307),
                             callbackName(true, 99999)}),
                ElementsAre("cudaMalloc", "cudaDeviceSynchronize", "cuLaunchKernel", "call 99999"));
}

} // namespace
} // namespace warpline::test
