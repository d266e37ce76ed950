#include "tests/support/Samples.h"

#include "core/base/Error.h"
#include "tests/support/Sandbox.h"

#include <sqlite3.h>

#include <memory>

namespace warpline::test {

const char* const nvprofSql = R"(
CREATE TABLE StringTable(_id_, value);
INSERT INTO StringTable VALUES (0, '-- null --'), (1, '_Z4stepPf'), (2, '/bin/app -n'), (3, 'solve'), (4, 'Old GPU'), (5, '/src/a.c');
CREATE TABLE CUPTI_ACTIVITY_KIND_NAME(objectKind, objectId, name);
INSERT INTO CUPTI_ACTIVITY_KIND_NAME VALUES (1, x'2a0000000000000000000000', 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE(id, name, uuid);
INSERT INTO CUPTI_ACTIVITY_KIND_DEVICE VALUES (0, 4, x'000102030405060708090a0b0c0d0e0f'), (1, 4, x'ff0102030405060708090a0b0c0d0e0f');
CREATE TABLE CUPTI_ACTIVITY_KIND_PCIE(type, id, pcieGeneration, linkWidth);
INSERT INTO CUPTI_ACTIVITY_KIND_PCIE VALUES (0, x'00000000', 3, 16), (1, x'07000000', 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_NVLINK(nvlinkVersion, typeDev0, typeDev1, idDev0, idDev1, physicalNvLinkCount, bandwidth);
INSERT INTO CUPTI_ACTIVITY_KIND_NVLINK VALUES (2, 1, 1, x'000102030405060708090a0b0c0d0e0f', x'ff0102030405060708090a0b0c0d0e0f', 2, 100000000);
CREATE TABLE CUPTI_ACTIVITY_KIND_METRIC(id, value, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_METRIC VALUES (20971638, x'000000000000e83f', 5), (20971674, x'0010000000000000', 5), (7, x'0000000000000000', 5);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(correlationId, contextId, streamId, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (8, 1, 7, 25);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMORY(memoryKind, bytes, start, end);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMORY VALUES (3, 512, 1700000000000000002, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH(eventKind, start, end, srcFile, lineNo);
INSERT INTO CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH VALUES (4, 1700000000000000001, 1700000000000000012, 5, 101);
CREATE TABLE CUPTI_ACTIVITY_KIND_BRANCH(diverged);
INSERT INTO CUPTI_ACTIVITY_KIND_BRANCH VALUES (1);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONTEXT(contextId, nullStreamId);
INSERT INTO CUPTI_ACTIVITY_KIND_CONTEXT VALUES (1, 7);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(cbid, start, end, processId, threadId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 1700000000000000001, 1700000000000000011, 42, -2, 5),
    (135, 1700000000000000013, 1700000000000000015, 42, -2, 8);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL(name, end, start, contextId, streamId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1, 1700000000000000071, 1700000000000000021, 1, 7, 5), (1, 0, 0, 1, 7, 6);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(flags, timestamp, id, objectId, name, domain);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (4, 1700000000000000101, 1, x'2a000000feffffff', 0, 0),
                                              (2, 1700000000000000001, 1, x'2a000000feffffff', 3, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER(counterKind, value, start, end);
INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 4096, 1700000000000000030, 1700000000000000040), (3, 99, 1700000000000000025, 0);
)";

// Two processes, 1 and 2, whose correlation ids collide.
const char* const nsightSql = R"(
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
CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS(start, globalPid, bytes, memKind, memoryOperationType);
INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (2, (1 << 48) + (1 << 24), 256, 2, 0), (80, (1 << 48) + (1 << 24), 256, 2, 1);
CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES (1, 90, 59, NULL, 6, (1 << 48) + (1 << 24) + 9), (5, NULL, 59, 'open', NULL, (1 << 48) + (1 << 24) + 9);
)";

// Thread 9 computes in solve(), is pushed off its core, and then sleeps.
const char* const nsightHostSql = R"(
INSERT INTO StringIds VALUES (20, 'solve(int)'), (21, 'main'), (22, '/home/app'), (23, 'nanosleep'), (24, '[Max depth]');
CREATE TABLE SCHED_EVENTS(start, isSchedIn, globalTid, threadState);
INSERT INTO SCHED_EVENTS VALUES (-900, 1, (1 << 48) + (1 << 24) + 9, 0), (200, 0, (1 << 48) + (1 << 24) + 9, 1),
    (300, 1, (1 << 48) + (1 << 24) + 9, 0), (320, 0, (1 << 48) + (1 << 24) + 9, 2), (500, 1, (1 << 48) + (1 << 24) + 9, 0),
    (5, 1, (1 << 48) + (77 << 24) + 77, 0), (50, 0, (1 << 48) + (77 << 24) + 77, 0);
CREATE TABLE COMPOSITE_EVENTS(id, start, globalTid, cpuCycles);
INSERT INTO COMPOSITE_EVENTS VALUES (1, 100, (1 << 48) + (1 << 24) + 9, 1), (2, 310, (1 << 48) + (1 << 24) + 9, 0);
CREATE TABLE SAMPLING_CALLCHAINS(id, symbol, module, kernelMode, specialEntry, stackDepth);
INSERT INTO SAMPLING_CALLCHAINS VALUES (1, 23, 22, 1, 0, 0), (1, 20, 22, 0, 0, 1), (1, 21, 22, 0, 0, 2), (1, 24, 24, 0, 1, 3), (2, 21, 22, 0, 0, 0);
CREATE TABLE OSRT_API(start, end, globalTid, nameId, nestingLevel);
INSERT INTO OSRT_API VALUES (315, 505, (1 << 48) + (1 << 24) + 9, 23, 0);
)";

const std::string_view kinetoJson = R"json({"traceEvents": [
{"ph": "X", "cat": "kernel", "name": "gemm<\u00b5\ud83d\ude00>", "pid": 0, "tid": 7, "ts": 120.001, "dur": 0.5,
 "args": {"device": 0, "stream": 7, "correlation": 3, "grid": [8, 1, 1], "block": [256, 1, 1], "registers per thread": 64, "shared memory": 0}},
{"ph": "X", "cat": "Memcpy", "name": "Memcpy DtoH (Device -> Pinned)", "pid": 0, "tid": "stream 9", "ts": 130, "dur": 0,
 "args": {"bytes": 4, "memory bandwidth (GB/s)": inf}},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 41, "tid": 42, "ts": 110, "dur": 5, "args": {"correlation": 3}},
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 41, "tid": 42, "ts": 100, "dur": 20, "args": {"Input Dims": [[1, 2], ["a", "b"]]}},
{"ph": "X", "cat": "gpu_user_annotation", "name": "no work", "pid": 0, "tid": 7, "ts": 100, "dur": 900},
{"ph": "M", "name": "thread_name", "pid": 41, "tid": 42, "args": {"name": "thread 42 (autograd)"}}, {}],
"host_name": "node7", "distributedInfo": {"pg_config": [{"rank": 9}], "rank": 3},
"baseTimeNanoseconds": 1700000000000000000,
"deviceProperties": [{"id": 0, "name": "H200", "computeMajor": 9, "computeMinor": 0, "maxThreadsPerBlock": 1024, "warpSize": 32,
 "maxThreadsPerMultiprocessor": 2048, "regsPerBlock": 65536, "regsPerMultiprocessor": 65536, "sharedMemPerMultiprocessor": 233472}]})json";

std::string databaseFrom(const std::string& sql)
{
    const TempFolder folder;
    sqlite3* handle = nullptr;
    ::sqlite3_open((folder / "made").c_str(), &handle);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(handle, ::sqlite3_close);
    const std::string script = "PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN;" + sql + "; COMMIT";
    if (::sqlite3_exec(handle, script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
        throw Error(::sqlite3_errmsg(handle));
    return readFile(folder / "made");
}

std::string filtered(std::string_view bytes, const std::string& pipeline)
{
    const TempFolder folder;
    writeFile(folder / "in", bytes);
    return Child({"sh", "-c", "cat \"$0\" | " + pipeline, folder / "in"}).wait().out;
}

std::string sessionFrom(const std::string& sql)
{
    const std::string data = filtered(databaseFrom(sql), "gzip | base64");
    return "<?xml version=\"1.0\"?>\n<session version=\"2\"><timelinepdm><pdm><split>" + data.substr(0, 101) +
           "</split><split>" + data.substr(101) + "</split></pdm></timelinepdm></session>";
}

} // namespace warpline::test
