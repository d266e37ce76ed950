// How the store scales, on a generated trace: 8 threads launching 500 kernels on 8 streams, with jittered times.

#include "core/analysis/TotalsTables.h"
#include "core/import/OpenTrace.h"
#include "core/store/Queries.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Traces.h"

#include <benchmark/benchmark.h>

#include <filesystem>
#include <random>

namespace warpline::test {
namespace {

constexpr std::uint32_t lanes = 8;
constexpr std::uint32_t kernelNames = 500;

void generate(const std::string& path, std::int64_t events)
{
    Sketch sketch;
    Dictionary& dictionary = sketch.builder().dictionary();
    const SignatureId launch =
        dictionary.intern({.kind = EventKind::RuntimeCall, .name = dictionary.intern("cudaLaunchKernel")});
    std::vector<SignatureId> kernels;
    kernels.reserve(kernelNames);
    for (std::uint32_t name = 0; name < kernelNames; ++name)
        kernels.push_back(
            dictionary.intern({.kind = EventKind::Kernel, .name = dictionary.intern("kernel" + std::to_string(name))}));
    struct Worker {
        TrackId thread;
        TrackId stream;
        Time now = Sketch::origin;
    };
    std::vector<Worker> workers;
    for (std::uint32_t lane = 1; lane <= lanes; ++lane)
        workers.push_back({dictionary.intern(Track{.kind = TrackKind::RuntimeApi, .thread = lane}),
                           dictionary.intern(Sketch::stream(lane))});

    std::minstd_rand random;
    const auto jitter = [&](Time base) { return base + (static_cast<Time>(random()) % base); };
    for (std::uint64_t correlation = 1; correlation <= static_cast<std::uint64_t>(events / 2); ++correlation) {
        Worker& worker = workers[correlation % lanes];
        const Time start = worker.now + jitter(5000);
        sketch.builder().add({worker.now, worker.now + jitter(3000), worker.thread, launch, correlation});
        sketch.builder().add(
            {start, start + jitter(4000), worker.stream, kernels[random() % kernelNames], correlation});
        worker.now += jitter(15000);
    }
    std::filesystem::remove(path);
    sketch.save(path);
}

std::string pathFor(const benchmark::State& state)
{
    static const TempFolder folder;
    return folder / std::to_string(state.range());
}

std::string generatedTrace(const benchmark::State& state)
{
    if (!std::filesystem::exists(pathFor(state)))
        generate(pathFor(state), state.range());
    return pathFor(state);
}

void build(benchmark::State& state)
{
    while (state.KeepRunning())
        generate(pathFor(state), state.range());
    state.SetItemsProcessed(state.iterations() * state.range());
    state.counters["bytes_per_event"] =
        static_cast<double>(std::filesystem::file_size(pathFor(state))) / static_cast<double>(state.range());
}

void openAndTotal(benchmark::State& state)
{
    const std::string path = generatedTrace(state);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(totalsTable(*openTrace(path), {Topic::Kernels}));
}

/// What a frame of 1,600 pixels asks of the threads and streams, at a random place and zoom.
void queryView(benchmark::State& state)
{
    const TracePointer trace = openTrace(generatedTrace(state));
    std::mt19937_64 random;
    while (state.KeepRunning()) {
        const Time width = trace->range().duration() >> (random() % 20);
        const auto start =
            static_cast<Time>(random() % static_cast<std::uint64_t>(trace->range().duration() - width + 1));
        for (const TraceTrack& track : std::span(trace->tracks()).first(trace->catalog().tracks.size())) {
            for (const TraceLane& lane : track.lanes)
                benchmark::DoNotOptimize(
                    spansIn(*trace, lane, {start, start + width}, levelFor(static_cast<double>(width) / 1600)));
        }
    }
}

void sizes(benchmark::internal::Benchmark* benchmark)
{
    benchmark->Arg(1'000'000)->Arg(10'000'000)->Arg(100'000'000)->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK(build)->Apply(sizes);
BENCHMARK(openAndTotal)->Apply(sizes);
BENCHMARK(queryView)->Apply(sizes);

} // namespace
} // namespace warpline::test
