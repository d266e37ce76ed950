#pragma once

// The kinds of option that several commands have. Only the files that read arguments include this: CLI11 is heavy.

#include "app/cli/Commands.h"
#include "core/base/Units.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace warpline {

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

inline CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& summary,
                            const std::string& usage, const std::string& footer)
{
    return *app.add_subcommand(name, summary)
                ->formatter(std::make_shared<Usage>(usage))
                ->footer(footer)
                ->group("Commands");
}

/// CLI11's own conversion would take -1, 0x10 and nan.
template <typename Number>
Number numberFrom(const std::string& option, const std::string& text, Number low, Number high,
                  std::string_view what = "a number")
{
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0' || !(low <= value && value <= high))
        throw CLI::ValidationError(fmt::format("{} takes {} from {} to {}, not '{}'", option, what, low, high, text));
    return value;
}

/// An option whose value is a number within bounds.
template <typename Number, typename Use>
CLI::Option* addNumber(CLI::App& command, const std::string& name, Number low, Number high, Use use,
                       const std::string& help)
{
    const auto parse = [=, &command](const std::string& text) {
        const bool isTime = command.get_option(name)->get_option_text() == "SECONDS";
        use(numberFrom(name, text, low, high, isTime ? "a number of seconds" : "a number"));
    };
    return command.add_option_function<std::string>(name, parse, help)->option_text("N");
}

inline std::function<std::string(const std::string&)> oneOf(const std::vector<std::string>& names)
{
    return [names](const std::string& given) {
        return std::ranges::count(names, given) > 0
                   ? ""
                   : fmt::format("before the file, name one of: {}; not '{}'", fmt::join(names, ", "), given);
    };
}

inline void addFormat(CLI::App& command, Format& format, bool takesMarkdown = false)
{
    const std::string others = takesMarkdown ? "csv, json or markdown" : "csv or json";
    const auto parse = [&format, takesMarkdown, others](const std::string& name) {
        if (name != "table" && name != "csv" && name != "json" && (name != "markdown" || !takesMarkdown))
            throw CLI::ValidationError(fmt::format("--format takes table, {}, not '{}'", others, name));
        format = name == "csv" ? Format::Csv : format;
        format = name == "json" ? Format::Json : format;
        format = name == "markdown" ? Format::Markdown : format;
    };
    command.add_option_function<std::string>("--format", parse, "table (the default), " + others)
        ->option_text("FORMAT");
}

inline void addTableOptions(CLI::App& command, OutputOptions& output)
{
    addFormat(command, output.format, true);
    addNumber(
        command, "--top", std::uint64_t{1}, std::uint64_t{1'000'000'000'000},
        [&output](std::uint64_t top) { output.top = top; }, "Only the first N rows");
}

inline void addForce(CLI::App& command, Overwrite& overwrite)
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
        time = Time{*parsed};
    };
    command.add_option_function<std::string>(name, parse, help)->option_text("TIME");
}

void addPart(CLI::App& command, TracePart& part);

// The commands about changes are in ChangeArguments.cpp.
CLI::App& addDiff(CLI::App& app, DiffRequest& request);
CLI::App& addWhatIf(CLI::App& app, WhatIfRequest& request);

// Those that belong with the window are in WindowArguments.cpp.
CLI::App& addView(CLI::App& app, ViewRequest& request);
CLI::App& addBookmark(CLI::App& app, BookmarkRequest& request);
CLI::App& addInstall(CLI::App& app, InstallRequest& request);

// The commands that run a program are in RunArguments.cpp.
CLI::App& addRecord(CLI::App& app, RecordRequest& request);
CLI::App& addTrigger(CLI::App& app, TriggerRequest& request);
CLI::App& addAnalyze(CLI::App& app, AnalyzeRequest& request);
CLI::App& addSweep(CLI::App& app, SweepRequest& request);
/// For a command that opens sweeps and tables.
void addSweepHints(CLI::App& command, SweepHints& hints);
/// Throws unless the size has a place in the command.
void checkSizeMark(const TargetSpec& target);
/// Throws unless the program came after two dashes, and nothing unknown before them.
void checkTarget(const CLI::App& command, const std::vector<std::string>& target);

} // namespace warpline
