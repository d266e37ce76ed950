// The options of `record` and `analyze`.

#include "app/cli/Options.h"
#include "core/model/CommandLine.h"

namespace warpline {
namespace {

constexpr const char* recordExamples = R"(Examples:
  warpline record -- ./app --size 1024        writes app-001.wlt, then app-002.wlt, ...
  warpline record -o train.wlt --gpu 1 --time-limit 30 -- python3 train.py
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

void addRunOptions(CLI::App& command, RecordRequest& request)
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

    for (const SwitchInfo& each : allSwitches) {
        const auto turn = [&options, &each] { options.switches.*each.member = !(CaptureSwitches().*each.member); };
        command.add_flag_callback(std::string(each.flag), turn, std::string(each.help));
    }
    addNumber(
        command, "--progress-fd", 1, 1 << 20, [&request](int number) { request.progressDescriptor = number; },
        "Report progress as JSON lines on this file descriptor");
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
    const auto setNames = [&request](const std::string& pattern) {
        try {
            request.choice.names = namesMatching(pattern);
        } catch (const Error& error) {
            throw CLI::ValidationError(error.what());
        }
    };
    command.add_option_function<std::string>("-k,--kernel", setNames, "All kernels whose names match")
        ->option_text("REGEX")
        ->excludes(launch);
    addNumber(
        command, "--skip", std::uint64_t{0}, most, [&request](std::uint64_t skip) { request.choice.skip = skip; },
        "Pass over the first N launches of each kernel")
        ->excludes(launch);
    addNumber(
        command, "--count", std::uint64_t{1}, most, [&request](std::uint64_t count) { request.choice.count = count; },
        "Take N launches of each kernel; 2 unless given")
        ->excludes(launch);
}

} // namespace

CLI::App& addRecord(CLI::App& app, RecordRequest& request)
{
    CLI::App& command = addCommand(app, "record", "Run a program and record its timeline",
                                   "warpline record [OPTION...] -- PROGRAM [ARG...]", recordExamples);
    addRunOptions(command, request);
    command.add_flag_callback(
        "--no-findings", [&request] { request.tellsFindings = false; }, "Do not print what to change afterwards");
    return *command.prefix_command();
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
        "--no-lines", [&options] { options.samplesLines = false; }, "Leave out the run that samples source lines");
    command.add_flag_callback(
        "--no-blocks", [&options] { options.timesBlocks = false; }, "Leave out the run that times blocks");
    command.add_flag("--end-early", options.endsEarly, "Kill each of these runs after its last chosen launch");
    addRunOptions(command, request.record);
    return *command.prefix_command();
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
