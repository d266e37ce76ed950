#include "widgets/panels/ProfileSettings.h"

#include "core/base/CommandLine.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace warpline {

std::vector<std::string> SweepSettings::eachFormula() const
{
    std::vector<std::string> each = splitList(formulas, ';');
    std::erase_if(each, [](const std::string& formula) { return trimmed(formula).empty(); });
    return each;
}

std::vector<std::string> ProfileSettings::recordArguments(const std::string& output) const
{
    std::string literalOutput;
    for (const char character : output)
        literalOutput.append(character == '%' ? 2 : 1, character);

    std::vector<std::string> arguments{"--output=" + literalOutput};
    for (const SwitchInfo& each : allSwitches) {
        if (!sweep && switches.*each.member != CaptureSwitches().*each.member)
            arguments.emplace_back(each.flag);
    }
    if (delay > 0)
        arguments.push_back(fmt::format("--delay={}", delay));
    if (duration > 0)
        arguments.push_back(fmt::format("--duration={}", duration));
    if (isArmed)
        arguments.emplace_back("--armed");
    if (keep > 0)
        arguments.push_back(fmt::format("--keep={}", keep));
    if (!triggerFile.empty())
        arguments.push_back("--trigger-file=" + triggerFile);
    if (slowStep)
        arguments.push_back(fmt::format("--slow-step={}", *slowStep));
    if (followsProfilerApi)
        arguments.emplace_back("--profiler-api");
    if (!nvtxRange.empty())
        arguments.push_back("--nvtx-range=" + nvtxRange);
    if (sweep) {
        arguments.insert(arguments.end(), {"--sizes=" + sweep->sizes, fmt::format("--repeat={}", sweep->repeats)});
        for (const std::string& formula : sweep->eachFormula())
            arguments.push_back("--bytes=" + formula);
    }
    std::ranges::move(targetArguments(), std::back_inserter(arguments));
    return arguments;
}

std::vector<std::string> ProfileSettings::targetArguments() const
{
    std::vector<std::string> arguments;
    if (!folder.empty())
        arguments.push_back("--folder=" + folder);
    for (const std::string& entry : environment)
        arguments.push_back("--env=" + entry);
    if (!input.empty())
        arguments.push_back("--input=" + (std::filesystem::path(folder) / input).native());
    if (timeLimit > 0)
        arguments.push_back(fmt::format("--time-limit={}", timeLimit));
    if (gpu)
        arguments.push_back(fmt::format("--gpu={}", *gpu));
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), command.begin(), command.end());
    return arguments;
}

} // namespace warpline
