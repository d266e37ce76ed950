// The options of `record`, `trigger`, `analyze` and `sweep`.

#include "app/cli/Options.h"
#include "core/base/CommandLine.h"
#include "core/base/Sizes.h"
#include "core/import/table/Numbers.h"

#include <cmath>

namespace warpline {
namespace {

constexpr const char* recordExamples = R"(Examples:
  warpline record -- ./app --size 1024        writes app-001.wlt, then app-002.wlt, ...
  warpline record -o train.wlt --gpu 1 --time-limit 30 -- python3 train.py
  warpline record --delay 600 --duration 5 -- python3 train.py
  warpline record --armed -- python3 train.py   then, at any time: warpline trigger PID
  warpline record --keep 30 -- python3 train.py
  mpirun -n 4 warpline record -o 'run.%q{OMPI_COMM_WORLD_RANK}.wlt' -- ./app

Exits with the program's status: 128 + the signal if it was killed, 126 if it cannot be run, 127 if it
is not found, and 125 if Warpline itself fails.)";

constexpr const char* analyzeExamples =
    R"(It records a timeline, then runs the program up to three more times: under the GPU's counters, to sample
source lines, and to time blocks. Each run gets the same input, and writes the program's files again.
Without -k, it takes the ten costliest kernels.

Examples:
  warpline analyze -o run.wlt -- ./app        then: warpline report analysis run.wlt
  warpline analyze -k gemm --skip 10 --count 1 --end-early -- python3 train.py
  warpline analyze --into run.wlt --launch 4711 -- ./app
  warpline analyze --metrics dram_read_bytes,ipc --metrics-only -- ./app

Exits as `record` does, and with 125 if the counters cannot be read.)";

constexpr const char* sweepExamples =
    R"(It runs the program at each size, with the size in place of {} in any argument or in a value of -e. K, M and G
are powers of 1024. Without --bytes, one more run at each size counts the bytes. What the program prints is
shown only if it fails.

Examples:
  warpline sweep --sizes 1K:256M:x4 --repeat 5 -- ./sim {}
  warpline sweep --sizes 100,200,500 --bytes 'add=12*n' -e 'N={}' -o add.wlt -- python3 sim.py
  warpline plot bandwidth add.wlt -o add.pdf

Exits with 0 if any size ran well, and with 1 if none did or it was stopped.)";

/// Turns the Error of `parse` into a complaint about the option.
void validate(const std::string& option, const std::function<void()>& parse)
{
    try {
        parse();
    } catch (const Error& error) {
        throw CLI::ValidationError(option + ": " + error.what());
    }
}

void addFormulas(CLI::App& command, const std::function<void(const std::vector<std::string>&)>& use)
{
    command
        .add_option_function<std::vector<std::string>>(
            "--bytes", [use](const std::vector<std::string>& texts) { validate("--bytes", [&] { use(texts); }); },
            "Bytes per launch at the size n, such as 12*n or KERNEL=12*n; may be repeated")
        ->option_text("FORMULA")
        ->allow_extra_args(false);
}

void addTargetOptions(CLI::App& command, RecordRequest& request)
{
    RecordOptions& options = request.options;
    command
        .add_option("-o,--output", options.output, "The trace to write; %p is our pid, %h the host, %q{VAR} a variable")
        ->option_text("FILE");
    addForce(command, options.overwrite);
    command.add_option("-C,--folder", options.target.folder, "Run the program in this folder")->option_text("FOLDER");
    command.add_option("-e,--env", options.target.environment, "Set a variable for the program; may be repeated")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false)
        ->check([](const std::string& entry) {
            const std::size_t equals = entry.find('=');
            return equals == 0 || equals == std::string::npos ? fmt::format("write NAME=VALUE, not '{}'", entry) : "";
        });
    command.add_option("--input", options.target.input, "Give it this file as standard input")->option_text("FILE");
    const auto setTimeLimit = [&options](double seconds) {
        options.timeLimit = std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    };
    addNumber(command, "--time-limit", 0.001, 1e9, setTimeLimit, "Stop the program after this long")
        ->option_text("SECONDS");
    addNumber(
        command, "--gpu", 0U, 1023U, [&options](unsigned gpu) { options.gpu = gpu; },
        "Show it only this GPU, counted within CUDA_VISIBLE_DEVICES");
    addNumber(
        command, "--progress-fd", 1, 1 << 20, [&request](int number) { request.progressDescriptor = number; },
        "Report progress as JSON lines on this file descriptor");
}

void addRunOptions(CLI::App& command, RecordRequest& request)
{
    RecordOptions& options = request.options;
    addTargetOptions(command, request);
    for (const SwitchInfo& each : allSwitches) {
        const auto turn = [&options, &each] { options.switches.*each.member = !(CaptureSwitches().*each.member); };
        command.add_flag_callback(std::string(each.flag), turn, std::string(each.help));
    }
    const auto setInterval = [&options](const std::string& text) {
        options.sampleInterval = parseTime(text).value_or(0);
        options.switches.samples = true;
        if (options.sampleInterval < 10 * microsecond || options.sampleInterval > 10 * millisecond)
            throw CLI::ValidationError(fmt::format("--sample-interval takes a time from 10us to 10ms, not '{}'", text));
    };
    command.add_option_function<std::string>("--sample-interval", setInterval, "Sample this often; 100us unless given")
        ->option_text("TIME");
    const auto setHostInterval = [&options](const std::string& text) {
        options.hostInterval = parseTime(text).value_or(0);
        if (options.hostInterval < 500 * microsecond || options.hostInterval > second)
            throw CLI::ValidationError(fmt::format("--host-interval takes a time from 500us to 1s, not '{}'", text));
    };
    command
        .add_option_function<std::string>("--host-interval", setHostInterval,
                                          "Sample the CPU's threads this often; 2ms unless given")
        ->option_text("TIME")
        ->excludes("--no-host-samples");
}

void addWindowOptions(CLI::App& command, RecordOptions& options)
{
    const auto addSeconds = [&](const char* name, double least, Time& time, const char* help) {
        addNumber(
            command, name, least, 1e8, [&time](double seconds) { time = std::llround(seconds * second); }, help)
            ->option_text("SECONDS");
    };
    addSeconds("--delay", 0, options.window.delay, "Begin to record this long after the program starts");
    addSeconds("--duration", 0.001, options.window.duration,
               "Record for this long, save the trace, and let the program run on");
    command.add_flag_callback(
        "--profiler-api", [&options] { options.gate = Gate::ClosedAtFirst; },
        "Record only between cudaProfilerStart and cudaProfilerStop");
    command
        .add_option("--nvtx-range", options.window.nvtxRange, "Record only while an NVTX range of this name is open")
        ->option_text("NAME")
        ->excludes("--no-nvtx")
        ->check([](const std::string& name) { return name.empty() ? "give the name of a range" : ""; });
}

void addTriggerOptions(CLI::App& command, RecordOptions& options)
{
    CLI::Option* armed = command.add_flag(
        "--armed", options.isArmed, "Record nothing until a trigger; each gives a trace of --duration, or 5 seconds");
    for (const char* other : {"--delay", "--profiler-api", "--nvtx-range", "--operators", "--sample",
                              "--sample-interval", "--unified-memory", "--queue-times"})
        armed->excludes(other);
    CLI::Option* keep = addNumber(
                            command, "--keep", 1.0, 1e6,
                            [&options](double seconds) { options.window.keep = std::llround(seconds * second); },
                            "Hold only the latest stretch, and save it at a trigger, a slow step, a hang and the end")
                            ->option_text("SECONDS")
                            ->excludes(armed)
                            ->excludes("--delay")
                            ->excludes("--duration")
                            ->excludes("--profiler-api")
                            ->excludes("--nvtx-range");
    const auto setFactor = [&options](double factor) {
        if (factor > 0 && factor <= 1)
            throw CLI::ValidationError("--slow-step takes a factor above 1, or 0 for none");
        options.slowStep = factor;
    };
    addNumber(command, "--slow-step", 0.0, 1e6, setFactor,
              "A step is slow at this many usual ones; 3 unless given, and 0 for never")
        ->option_text("FACTOR")
        ->needs(keep);
    command
        .add_option("--trigger-file", options.triggerFile, "Touching this file is a trigger, for all ranks that see it")
        ->option_text("FILE");
    command.callback([&options] {
        if (!options.triggerFile.empty() && !options.isArmed && options.window.keep == 0)
            throw CLI::ValidationError("--trigger-file needs --armed or --keep");
        if (options.isArmed && options.window.duration > 0 && options.window.duration < second / 2)
            throw CLI::ValidationError("with --armed, --duration is at least 0.5 seconds");
    });
}

void addChoiceOptions(CLI::App& command, AnalyzeRequest& request)
{
    constexpr std::uint64_t most = 1'000'000'000'000;
    command.add_option("--into", request.into, "Add to this trace, with no new timeline; with -o, to a copy")
        ->option_text("TRACE");
    const auto addLaunches = [&request](const std::vector<std::string>& lists) {
        for (const std::string& id : splitList(fmt::to_string(fmt::join(lists, ",")), ','))
            request.launches.push_back(numberFrom("--launch", id, EventId{1}, most));
    };
    CLI::Option* launch = command
                              .add_option_function<std::vector<std::string>>(
                                  "--launch", addLaunches, "With --into, the kernels with these ids in `report trace`")
                              ->option_text("ID,...")
                              ->allow_extra_args(false)
                              ->needs("--into");
    const auto addPattern = [&](const char* option, std::function<bool(const std::string&)>& test, const char* help) {
        const auto set = [&test](const std::string& pattern) {
            try {
                test = namesMatching(pattern);
            } catch (const Error& error) {
                throw CLI::ValidationError(error.what());
            }
        };
        command.add_option_function<std::string>(option, set, help)->option_text("REGEX")->excludes(launch);
    };
    addPattern("-k,--kernel", request.choice.names, "All kernels whose names match");
    addPattern("--operator", request.choice.operators, "Only kernels of the PyTorch operators that match");
    addPattern("--module", request.choice.modules, "Only kernels of the modules whose paths match");
    addNumber(
        command, "--skip", std::uint64_t{0}, most, [&request](std::uint64_t skip) { request.choice.skip = skip; },
        "Pass over the first N launches of each kernel")
        ->excludes(launch);
    addNumber(
        command, "--count", std::uint64_t{1}, most, [&request](std::uint64_t count) { request.choice.count = count; },
        "Take N launches of each kernel, and not two that carry its time in a steady step")
        ->excludes(launch);
}

} // namespace

CLI::App& addRecord(CLI::App& app, RecordRequest& request)
{
    CLI::App& command = addCommand(app, "record", "Run a program and record its timeline",
                                   "warpline record [OPTION...] -- PROGRAM [ARG...]", recordExamples);
    addRunOptions(command, request);
    addWindowOptions(command, request.options);
    addTriggerOptions(command, request.options);
    command.add_flag_callback(
        "--no-findings", [&request] { request.tellsFindings = false; }, "Do not print what to change afterwards");
    return *command.prefix_command();
}

CLI::App& addTrigger(CLI::App& app, TriggerRequest& request)
{
    CLI::App& command = addCommand(
        app, "trigger", "Get a trace from a run that is armed, or keeps its latest stretch",
        "warpline trigger PID [--duration SECONDS]",
        "PID is `warpline record --armed` or `--keep`, any process of its program, or a launcher such as mpirun\n"
        "that started several. It waits until the traces are saved, and prints their names.");
    addNumber(
        command, "PID", 1, 1 << 30, [&request](int pid) { request.pid = pid; }, "A process of your own")
        ->required();
    addNumber(
        command, "--duration", 0.5, 1e8,
        [&request](double seconds) { request.duration = std::llround(seconds * second); },
        "How long an armed run records; what it was given, or 5")
        ->option_text("SECONDS");
    return command;
}

CLI::App& addAnalyze(CLI::App& app, AnalyzeRequest& request)
{
    CLI::App& command = addCommand(app, "analyze", "Find what limits a program's kernels",
                                   "warpline analyze [OPTION...] -- PROGRAM [ARG...]", analyzeExamples);
    addChoiceOptions(command, request);
    const auto addMetrics = [&request](const std::vector<std::string>& lists) {
        request.metrics = splitList(fmt::to_string(fmt::join(lists, ",")), ',');
    };
    command
        .add_option_function<std::vector<std::string>>("--metrics", addMetrics,
                                                       "Measure these too: names from `warpline metrics`, or all")
        ->option_text("NAME,...")
        ->allow_extra_args(false);
    AnalysisOptions& options = request.analysis;
    command
        .add_flag_callback(
            "--metrics-only", [&options] { options.fillsPages = false; }, "Measure only those, in one run")
        ->needs("--metrics");
    command.add_flag_callback(
        "--no-lines", [&options] { options.samplesLines = false; },
        "Leave out both runs that look at lines and instructions");
    command.add_flag_callback(
        "--no-instructions", [&options] { options.countsInstructions = false; },
        "Leave out the run that counts instructions");
    command.add_flag_callback(
        "--no-blocks", [&options] { options.timesBlocks = false; }, "Leave out the run that times blocks");
    command.add_flag("--end-early", options.endsEarly, "Kill each of these runs after its last chosen launch");
    addRunOptions(command, request.record);
    return *command.prefix_command();
}

CLI::App& addSweep(CLI::App& app, SweepRequest& request)
{
    CLI::App& command = addCommand(app, "sweep", "Run a program at many sizes, and find where memory becomes the limit",
                                   "warpline sweep --sizes SIZES [OPTION...] -- PROGRAM [ARG...] {}", sweepExamples);
    SweepOptions& options = request.options;
    const auto setSizes = [&options](const std::string& text) {
        validate("--sizes", [&] { options.sizes = parseSizes(text); });
    };
    command.add_option_function<std::string>("--sizes", setSizes, "A range such as 1K:256M:x4 or 1M:8M:+1M, or a list")
        ->option_text("SIZES")
        ->required();
    addNumber(
        command, "--repeat", 1U, 1000U, [&options](unsigned runs) { options.repeats = runs; },
        "Timed runs at each size; 3 unless given");
    addFormulas(command, [&options](const std::vector<std::string>& texts) { options.formulas = ByteFormulas(texts); });
    command.add_option("--title", options.title, "Tells it from other sweeps in a chart; the file's name unless given")
        ->option_text("TEXT");
    addTargetOptions(command, request.record);
    command.get_option("--time-limit")->description("Stop a run after this long, and go on with the next size");
    return *command.prefix_command();
}

void addSweepHints(CLI::App& command, SweepHints& hints)
{
    command.option_defaults()->group("For sweeps, and tables of sizes and times");
    addFormulas(command, [&hints](const std::vector<std::string>& texts) {
        const ByteFormulas checked(texts);
        hints.bytes = texts;
    });
    addNumber(
        command, "--peak", 0.001, 1e6, [&hints](double peak) { hints.peakBytesPerSecond = peak * 1e9; },
        "The peak of the device's memory")
        ->option_text("GB/S");
    command.add_option("--size-column", hints.sizeColumn, "By its header, or its number from 1")->option_text("COLUMN");
    command.add_option("--time-column", hints.timeColumns, "The same, or three as BEST,MEAN,WORST")
        ->option_text("COLUMN");
    command.add_option("--bytes-column", hints.bytesColumn, "The same, for the bytes moved")->option_text("COLUMN");
    command.add_option("--name-column", hints.nameColumns, "Those that tell curves apart")->option_text("COLUMN,...");
    command.add_option("--time-unit", hints.timeUnit, "ns, us, ms or s")
        ->option_text("UNIT")
        ->check([](const std::string& unit) { return nanosecondsPer(lowered(unit)) ? "" : "write ns, us, ms or s"; });
    command
        .add_option("--rate-unit", hints.rateUnit,
                    "For a table with a column of rates for each curve: GB/s, MiB/s and the like")
        ->option_text("UNIT")
        ->excludes("--time-column")
        ->check([](const std::string& unit) {
            return bytesPerSecondPer(lowered(unit)) ? "" : "write a unit such as GB/s";
        });
    command.add_option("--decimal", hints.decimalMark, "point or comma")
        ->option_text("MARK")
        ->check(CLI::IsMember({"point", "comma"}));
}

void checkSizeMark(const TargetSpec& target)
{
    if (!hasSizeMark(target.command) && !hasSizeMark(target.environment))
        throw CLI::ValidationError("put {} where the size goes, as in ./sim {} or -e 'N={}'");
}

void checkTarget(const CLI::App& command, const std::vector<std::string>& target)
{
    const std::vector<std::string> rest = command.remaining();
    if (!rest.empty() && rest.front().starts_with('-'))
        throw CLI::ValidationError(command.get_name() + " has no option " + rest.front());
    if (!rest.empty() || target.empty())
        throw CLI::ValidationError("give the program after two dashes: warpline " + command.get_name() +
                                   " -- PROGRAM [ARG...]");
}

} // namespace warpline
