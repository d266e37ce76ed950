#include "app/cli/Arguments.h"

#include "app/cli/Terminal.h"
#include "core/export/Conversion.h"
#include "core/export/Report.h"
#include "core/model/Installation.h"
#include "core/model/RecordProtocol.h"
#include "core/model/Units.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <filesystem>

namespace warpline {
namespace {

constexpr const char* mainExamples = R"(Examples:
  warpline                                    open the window
  warpline -- ./app --size 1024               profile a program and show its timeline
  warpline record -o run.wlt -- ./app         record without a window
  warpline run.wlt                            open a trace
  warpline report kernels run.wlt             time per kernel
  warpline plot timeline run.wlt -o run.png   draw the timeline without a display

`warpline COMMAND --help` tells more.)";

constexpr const char* recordExamples = R"(Examples:
  warpline record -- ./app --size 1024        writes app-001.wlt, then app-002.wlt, ...
  warpline record -o train.wlt --gpu 1 --time-limit 30 -- python3 train.py
  mpirun -n 4 warpline record -o 'run.%q{OMPI_COMM_WORLD_RANK}.wlt' -- ./app

Exits with the program's status: 128 + the signal if it was killed, 126 if it cannot be run, 127 if it
is not found, and 125 if Warpline itself fails.)";

constexpr const char* reportExamples = R"(
Examples:
  warpline report summary run.wlt
  warpline report kernels run.wlt --top 10
  warpline report gaps run.wlt --min-gap 100us
  warpline report trace run.wlt --format csv > events.csv)";

constexpr const char* plotExamples = R"(Examples:
  warpline plot timeline run.wlt -o run.png --width 2400
  warpline plot timeline run.wlt -o step.pdf --from 1.2s --to 1.25s --rows GPU
  warpline plot durations run.wlt -o gemm.svg --kernel gemm)";

/// Prints a usage line of our own, since CLI11 knows nothing of what follows `--`.
class Usage : public CLI::Formatter {
public:
    explicit Usage(std::string line) : m_line(std::move(line)) { column_width(28); }
    std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override
    {
        return "Usage: " + m_line + "\n";
    }
    std::string make_option_opts(const CLI::Option* option) const override
    {
        return option->get_type_size() == 0 || option->get_positional() ? "" : " " + option->get_option_text();
    }

private:
    std::string m_line;
};

CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& summary, const std::string& usage,
                     const std::string& footer)
{
    return *app.add_subcommand(name, summary)
                ->formatter(std::make_shared<Usage>(usage))
                ->footer(footer)
                ->group("Commands");
}

/// An option whose value is a number within bounds. CLI11's own conversion would take -1, 0x10 and nan.
template <typename Number, typename Use>
CLI::Option* addNumber(CLI::App& command, const std::string& name, Number low, Number high, Use use,
                       const std::string& help)
{
    const auto parse = [=](const std::string& text) {
        Number value{};
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || *end != '\0' || !(low <= value && value <= high))
            throw CLI::ValidationError(fmt::format("{} takes a number from {} to {}, not '{}'", name, low, high, text));
        use(value);
    };
    return command.add_option_function<std::string>(name, parse, help)->option_text("N");
}

std::function<std::string(const std::string&)> oneOf(const std::vector<std::string>& names)
{
    return [names](const std::string& given) {
        return std::ranges::count(names, given) > 0
                   ? ""
                   : fmt::format("before the file, name one of: {}; not '{}'", fmt::join(names, ", "), given);
    };
}

void addFormat(CLI::App& command, Format& format)
{
    const auto parse = [&format](const std::string& name) {
        if (name != "table" && name != "csv" && name != "json")
            throw CLI::ValidationError(fmt::format("--format takes table, csv or json, not '{}'", name));
        format = name == "csv" ? Format::Csv : format;
        format = name == "json" ? Format::Json : format;
    };
    command.add_option_function<std::string>("--format", parse, "table (the default), csv or json")
        ->option_text("FORMAT");
}

void addTableOptions(CLI::App& command, OutputOptions& output)
{
    addFormat(command, output.format);
    addNumber(
        command, "--top", std::uint64_t{1}, std::uint64_t{1'000'000'000'000},
        [&output](std::uint64_t top) { output.top = top; }, "Only the first N rows");
}

void addForce(CLI::App& command, Overwrite& overwrite)
{
    command.add_flag_callback(
        "-f,--force", [&overwrite] { overwrite = Overwrite::Yes; }, "Replace the output if it exists");
}

void addTime(CLI::App& command, const std::string& name, auto& time, const std::string& help)
{
    const auto parse = [&time, name](const std::string& text) {
        const std::optional<Time> parsed = parseTime(text);
        if (!parsed)
            throw CLI::ValidationError(
                fmt::format("{} takes a time such as 1.5s, 20ms or 300us, not '{}'", name, text));
        time = *parsed;
    };
    command.add_option_function<std::string>(name, parse, help)->option_text("TIME");
}

CLI::App& addRecord(CLI::App& app, RecordRequest& request)
{
    CLI::App& command = addCommand(app, "record", "Run a program and record its timeline",
                                   "warpline record [OPTION...] -- PROGRAM [ARG...]", recordExamples);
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
    command.add_flag_callback(
        "--no-findings", [&request] { request.tellsFindings = false; }, "Do not print what to change afterwards");
    addNumber(
        command, "--progress-fd", 1, 1 << 20, [&request](int number) { request.progressDescriptor = number; },
        "Report progress as JSON lines on this file descriptor");
    return command;
}

void checkReportOptions(const CLI::App& command, const ReportRequest& request)
{
    const std::string_view groupings = reportNamed(request.table).groupings;
    const std::string& by = request.output.by;
    for (const std::string_view option : {"--by", "--min-gap", "--explain"}) {
        if (command.count(std::string(option)) > 0 && (option == "--by" ? groupings.empty() : request.table != "gaps"))
            throw CLI::ValidationError(fmt::format("{} does not apply to the table {}", option, request.table));
    }
    if (command.count("--by") > 0 && std::ranges::count(CLI::detail::split(std::string(groupings), '|'), by) == 0)
        throw CLI::ValidationError(fmt::format("for {}, --by takes {}, not '{}'", request.table, groupings, by));
    if (request.output.explains && !by.empty() && by != "gap")
        throw CLI::ValidationError("--explain is for single gaps; leave out --by");
}

CLI::App& addReport(CLI::App& app, ReportRequest& request)
{
    std::string footer = "Tables:\n";
    std::vector<std::string> names;
    for (const Report& report : allReports()) {
        footer += fmt::format("  {:<10}{}\n", report.name, report.description);
        names.emplace_back(report.name);
    }
    CLI::App& command = addCommand(app, "report", "Print a table from a trace",
                                   "warpline report TABLE FILE... [OPTION...]", footer + reportExamples);
    command.add_option("TABLE", request.table, "One of the tables below")->required()->check(oneOf(names));
    command.add_option("FILE", request.files, "From Warpline, nvprof, Nsight Systems or PyTorch; several are merged")
        ->required();
    addTableOptions(command, request.output);
    command
        .add_option("--by", request.output.by,
                    "gaps: a row for each gap, place or cause; launches: kernel, measure or gpu")
        ->option_text("WHAT");
    addTime(command, "--min-gap", request.output.shortestGap, "gaps: list none shorter; the totals by cause have all");
    command.add_flag("--explain", request.output.explains, "gaps: add each one's sentence and the split of its time");
    command.callback([&command, &request] { checkReportOptions(command, request); });
    return command;
}

CLI::App& addDiff(CLI::App& app, DiffRequest& request)
{
    CLI::App& command =
        addCommand(app, "diff", "List what changed between two traces", "warpline diff BEFORE AFTER [OPTION...]",
                   "Example:\n  warpline diff old.nvvp new.wlt --top 10");
    command.add_option("BEFORE", request.before, "A trace")->required();
    command.add_option("AFTER", request.after, "Another, from the same tool or not")->required();
    addTableOptions(command, request.output);
    return command;
}

CLI::App& addConvert(CLI::App& app, ConvertRequest& request)
{
    CLI::App& command = addCommand(
        app, "convert", "Write traces in another format", "warpline convert FILE... -o OUT.wlt|json|sqlite [-f]",
        "Examples:\n  warpline convert rank*.json.gz -o job.wlt   opens at once from then on\n"
        "  warpline convert run.wlt -o run.json        Chrome's trace format");
    command.add_option("FILE", request.files, "Traces; several are merged")->required();
    const auto checkSuffix = [](const std::string& path) -> std::string {
        try {
            formatOfName(path);
            return {};
        } catch (const Error& error) {
            return error.what();
        }
    };
    command.add_option("-o,--output", request.output, "Its suffix picks the format")
        ->option_text("OUT")
        ->required()
        ->check(checkSuffix);
    addForce(command, request.overwrite);
    return command;
}

CLI::App& addPlot(CLI::App& app, PlotRequest& request)
{
    CLI::App& command = addCommand(app, "plot", "Draw a chart from a trace; needs no display",
                                   "warpline plot CHART FILE... -o OUT.png|svg|pdf [OPTION...]", plotExamples);
    command.add_option("CHART", request.chart, "timeline, gaps, launches, or durations (of one kernel)")
        ->required()
        ->check(oneOf({"timeline", "gaps", "launches", "durations"}));
    command.add_option("FILE", request.files, "Traces; several are merged")->required();
    command.add_option("-o,--output", request.output, "The picture to write; its suffix picks the format")
        ->option_text("OUT")
        ->required()
        ->check([](const std::string& path) {
            const std::string name = CLI::detail::to_lower(path);
            return name.ends_with(".png") || name.ends_with(".svg") || name.ends_with(".pdf")
                       ? ""
                       : "end its name in .png, .svg or .pdf";
        });
    command.add_flag("-f,--force", request.replaces, "Replace the output if it exists");
    addNumber(
        command, "--width", 400, 16000, [&request](int width) { request.width = width; },
        "In pixels; a timeline's is 1600 unless given");
    addNumber(
        command, "--height", 200, 16000, [&request](int height) { request.height = height; },
        "A timeline's is what its rows need unless given");
    addNumber(
        command, "--scale", 1.0, 4.0, [&request](double scale) { request.scale = scale; },
        "Multiplies a PNG's pixels, and keeps its layout");
    command.add_flag("--dark", request.isDark, "In the dark theme");
    addTime(command, "--from", request.from, "timeline: where it begins; at the GPU's first work unless given");
    addTime(command, "--to", request.to, "timeline: where it ends");
    command.add_option("--rows", request.rows, "timeline: only rows with this in their titles")->option_text("TEXT");
    command.add_option("--color-by", request.colorBy, "timeline: kernel, stream or process")
        ->option_text("WHAT")
        ->check(CLI::IsMember({"kernel", "stream", "process"}));
    command.add_option("--kernel", request.kernel, "durations: of the costliest kernel with this in its name")
        ->option_text("TEXT");
    command.callback([&command, &request] {
        for (const char* option : {"--from", "--to", "--rows", "--color-by", "--kernel"}) {
            if (command.count(option) > 0 &&
                request.chart != (std::string_view(option) == "--kernel" ? "durations" : "timeline"))
                throw CLI::ValidationError(fmt::format("{} does not apply to the chart {}", option, request.chart));
        }
    });
    return command;
}

void addDoctor(CLI::App& app, DoctorRequest& request)
{
    CLI::App& command = addCommand(app, "doctor", "Check what this machine can do", "warpline doctor [OPTION...]",
                                   "Exits with 0 if programs can be recorded here, and with 1 if not.");
    addFormat(command, request.format);
    command.add_flag("--quick", request.isQuick, "Do not measure the cost of a launch, which uses the GPU");
}

void checkTarget(const CLI::App& record, const std::vector<std::string>& target)
{
    const std::vector<std::string> rest = record.remaining();
    if (!rest.empty() && rest.front().starts_with('-'))
        throw CLI::ValidationError("record has no option " + rest.front());
    if (!rest.empty() || target.empty())
        throw CLI::ValidationError("give the program after two dashes: warpline record -- PROGRAM [ARG...]");
}

/// `view` may be left out, unless what stands in its place looks like a mistyped command.
bool impliesView(const CLI::App& app, const std::vector<std::string>& arguments)
{
    if (arguments.empty())
        return true;
    const std::string& first = arguments.front();
    if (first.starts_with('-') ||
        !app.get_subcommands([&](const CLI::App* each) { return each->get_name() == first; }).empty())
        return false;
    std::error_code ignored;
    if (first.find_first_of("./") == std::string::npos && !std::filesystem::exists(first, ignored))
        throw CLI::ValidationError(
            fmt::format("'{0}' is neither a command nor a file; to profile it, write: warpline -- {0} ...", first));
    return true;
}

} // namespace

Request parseArguments(std::vector<std::string> arguments)
{
    if (arguments == std::vector<std::string>{"help", "nvprof"})
        return parseNvprofArguments({"--help"});
    if (!arguments.empty() && arguments.front() == "nvprof")
        return parseNvprofArguments({arguments.begin() + 1, arguments.end()});

    if (arguments.size() == 2 && arguments.front() == "launch-probe")
        return LaunchProbeRequest{arguments.back()};

    // What follows `--` is the target's, and no parser gets to see it.
    const auto dashes = std::ranges::find(arguments, "--");
    const bool hasDashes = dashes != arguments.end();
    const std::vector<std::string> target(hasDashes ? dashes + 1 : dashes, arguments.end());
    arguments.erase(dashes, arguments.end());

    if (!arguments.empty() && arguments.front() == "help") {
        arguments.erase(arguments.begin());
        arguments.emplace_back("--help");
    }

    CLI::App app("Warpline shows where a CUDA program's time goes.", "warpline");
    app.formatter(std::make_shared<Usage>("warpline [FILE... | -- PROGRAM [ARG...]]\n       warpline COMMAND ..."));
    app.footer(mainExamples)->require_subcommand(0, 1);
    app.set_help_flag("-h,--help", "Print this help");
    app.set_version_flag("--version", fmt::format("warpline {}", version()), "Print the version");

    ViewRequest view{.command = target};
    CLI::App& viewCommand =
        addCommand(app, "view", "Open the window; the default", "warpline [view] [FILE... | -- PROGRAM [ARG...]]",
                   "Examples:\n  warpline run.wlt\n  warpline -- python3 train.py");
    viewCommand.add_option("FILE", view.files, "Traces to open; several are merged");
    RecordRequest record{.options = {.target = {.command = target}}};
    const CLI::App& recordCommand = *addRecord(app, record).prefix_command();
    ReportRequest report;
    const CLI::App& reportCommand = addReport(app, report);
    DiffRequest diff;
    const CLI::App& diffCommand = addDiff(app, diff);
    ConvertRequest convert;
    const CLI::App& convertCommand = addConvert(app, convert);
    PlotRequest plot;
    const CLI::App& plotCommand = addPlot(app, plot);
    DoctorRequest doctor;
    addDoctor(app, doctor);
    addCommand(app, "nvprof", "Take nvprof's flags and print its tables", "", "");

    try {
        if (impliesView(app, arguments))
            arguments.insert(arguments.begin(), "view");
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
        if (recordCommand) {
            checkTarget(recordCommand, target);
            return record;
        }
        if (hasDashes && (!viewCommand || target.empty() || !view.files.empty()))
            throw CLI::ValidationError("to profile a program, write: warpline [record] -- PROGRAM [ARG...]");
    } catch (const CLI::Success& answer) {
        return Answered{app.exit(answer)};
    } catch (const CLI::ParseError& error) {
        const std::string command =
            app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
        say(fmt::format("{}; see `warpline {}--help`", error.what(), command));
        return Answered{recordCommand ? ownFailureStatus : usageStatus};
    }
    if (viewCommand)
        return view;
    if (reportCommand)
        return report;
    if (diffCommand)
        return diff;
    if (convertCommand)
        return convert;
    if (plotCommand)
        return plot;
    return doctor;
}

} // namespace warpline
