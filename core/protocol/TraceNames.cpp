#include "core/protocol/TraceNames.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace warpline {

namespace fs = std::filesystem;

std::string traceStemFor(const std::vector<std::string>& command)
{
    constexpr std::size_t longestStem = 64;
    const auto script = std::ranges::find_if(command, [](const std::string& word) { return word.ends_with(".py"); });
    const fs::path program = command.empty() ? "" : command.front();
    const bool isPython = program.filename().native().starts_with("python");
    const std::string stem = (isPython && script != command.end() ? fs::path(*script) : program).stem();
    const bool isUsable = !stem.empty() && stem.size() <= longestStem && stem.front() != '.' && stem.front() != '-';
    return isUsable ? stem : "trace";
}

std::string nextNumberedTrace(const std::string& folder, const std::string& stem)
{
    const std::string prefix = stem + "-";
    std::uint64_t next = 1;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (!name.starts_with(prefix))
            continue;
        std::uint32_t number = 0;
        const char* rest = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number).ptr;
        // An armed run leaves only the traces of its triggers, as in app-007-001.wlt.
        std::string_view tail = rest;
        if (const std::size_t end = tail.find_first_not_of("0123456789", 1);
            tail.starts_with('-') && end > 3 && name.size() - tail.size() == prefix.size() + 3)
            tail.remove_prefix(std::min(end, tail.size()));
        if (tail.starts_with(".wlt"))
            next = std::max(next, std::uint64_t{number} + 1);
    }
    return (fs::path(folder) / fmt::format("{}{:03}.wlt", prefix, next)).lexically_normal();
}

} // namespace warpline
