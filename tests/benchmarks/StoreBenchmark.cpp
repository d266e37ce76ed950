// The parts of timeline_benchmark.py that need no window.
//
//     store-benchmark build EVENTS FILE     writes a generated trace
//     store-benchmark loop EVENTS KERNELS FILE   the same of one stream, whose steps have so many KERNELS and no marks
//     store-benchmark whatif FILE           times the tasks of a trace, and a replay of them with every change
//     store-benchmark live EVENTS SECONDS   follows a generated journal that gains EVENTS at each of SECONDS refreshes

#include "core/import/OpenTrace.h"
#include "core/journal/JournalWriter.h"
#include "core/present/Rows.h"
#include "core/present/ShortNames.h"
#include "core/present/Summary.h"
#include "core/present/path/WhatIf.h"
#include "core/store/LiveTrace.h"
#include "tests/support/Generated.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Traces.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

namespace warpline::test {
namespace {

double millisecondsFor(const auto& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void build(std::uint64_t events, const std::string& path)
{
    Sketch sketch;
    TraceBuilder& builder = sketch.builder();
    const double adding = millisecondsFor([&] {
        GeneratedRun().addEvents(builder.dictionary(), events, [&](const Event& event) { builder.add(event); });
    });
    const double finishing = millisecondsFor([&] { sketch.save(path); });
    fmt::print(stderr, "{:.0f} ms to generate and add, and {:.0f} ms to finish: {:.1f} million events a second\n",
               adding, finishing, static_cast<double>(events) / (adding + finishing) / 1e3);
}

void buildLoop(std::uint64_t events, std::size_t kernelsInStep, const std::string& path)
{
    Sketch sketch;
    Event call = sketch.call("cudaLaunchKernel", {0, 4}, 1);
    std::vector<Event> kernels;
    kernels.reserve(kernelsInStep);
    for (Time index = 0; kernels.size() < kernelsInStep; ++index)
        kernels.push_back(sketch.kernel(fmt::format("k{}", index), {10 + index, 11 + index}, 1));
    std::uint32_t random = 1;
    for (std::uint64_t index = 0; index < events / 2; ++index) {
        random = (random * 1664525) + 1013904223;
        Event kernel = kernels.at(index % kernels.size());
        call.start = Sketch::origin + (static_cast<Time>(index + 1) * 10 * microsecond);
        call.end = call.start + 3000 + (random >> 23);
        kernel.start = call.start + 5000 + (random >> 24);
        kernel.end = call.start + 8000 + (random >> 22);
        call.correlation = kernel.correlation = index + 2;
        sketch.builder().add(call);
        sketch.builder().add(kernel);
    }
    sketch.save(path);
}

void timeWhatIf(const std::string& path)
{
    const TracePointer trace = openTrace(path);
    std::optional<Simulation> simulation;
    const double once = millisecondsFor([&] { simulation.emplace(*trace).errorOfReplay(); });
    const WhatIf everything{{{"", [](const std::string&) { return true; }, 2}}, true, true, true, true, true};
    const double one = millisecondsFor([&] { answerTo({everything.faster}, simulation.value()); });
    const double each = millisecondsFor([&] { answerTo(everything, simulation.value()); });
    fmt::print("{} events in {} steps: {:.0f} ms once, {:.0f} ms for one change, and {:.0f} ms for all\n",
               simulation.value().graph().events.size(), simulation.value().steps().size(), once, one, each);
}

void followLive(std::uint64_t events, std::size_t seconds)
{
    using Milliseconds = std::chrono::duration<double, std::milli>;
    constexpr std::size_t minute = 60;
    // A tenth of real time. Merging has that much less time to keep up.
    constexpr std::chrono::milliseconds pause(100);
    const TempFolder folder;
    JournalWriter journal(folder / "run.wlj");
    journal.add(Process{.pid = 1});
    GeneratedRun run;
    LiveTrace live(folder.path());
    std::vector<double> times;
    for (std::size_t elapsed = 1; elapsed <= seconds; ++elapsed) {
        run.addEvents(journal, events, [&](const Event& event) { journal.add(event); });
        journal.flush();
        const auto start = std::chrono::steady_clock::now();
        const TracePointer trace = live.refresh();
        timelineRows(*trace, ShortNames(*trace));
        summarize(*trace);
        times.push_back(Milliseconds(std::chrono::steady_clock::now() - start).count());
        std::this_thread::sleep_for(pause);
        if (elapsed % minute == 0) {
            std::ranges::sort(times);
            fmt::print("minute {}: {} events in {} pieces; refresh median {:.0f} ms, longest {:.0f} ms\n",
                       elapsed / minute, trace->eventCount(), trace->parts().segments.size(), times[times.size() / 2],
                       times.back());
            times.clear();
        }
    }
}

} // namespace
} // namespace warpline::test

int main(int argc, char** argv)
try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.at(0) == "build")
        warpline::test::build(std::stoull(words.at(1)), words.at(2));
    else if (words.at(0) == "loop")
        warpline::test::buildLoop(std::stoull(words.at(1)), std::max(std::stoul(words.at(2)), 1UL), words.at(3));
    else if (words.at(0) == "whatif")
        warpline::test::timeWhatIf(words.at(1));
    else
        warpline::test::followLive(std::stoull(words.at(1)), std::stoull(words.at(2)));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}; the top of StoreBenchmark.cpp gives the usage\n", error.what());
    return 1;
}
