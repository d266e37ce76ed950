#include "core/store/OutputFile.h"

#include "core/model/Error.h"
#include "core/model/Time.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>

namespace warpline {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseExisting(const std::string& path)
{
    throw Error(path + " already exists; choose another name, or add -f to replace it");
}

[[noreturn]] void failToWrite(const std::string& path, int code)
{
    const std::string cause = code == ENOENT ? "the folder " + folderOf(path) + " does not exist" : systemMessage(code);
    throw Error("cannot write " + path + ": " + cause + "; choose a place where you can write");
}

} // namespace

OutputFile::OutputFile(std::string path, Overwrite overwrite)
    : m_path(std::move(path)), m_overwrite(overwrite), m_file(createHidden())
{
}

OutputFile::~OutputFile()
{
    ::unlink(m_hiddenPath.c_str());
}

File OutputFile::createHidden()
{
    if (m_path.empty())
        throw Error("the name of the output is empty; give a file name");
    std::error_code error;
    const bool exists = fs::exists(fs::symlink_status(m_path, error));
    if (error == std::errc::filename_too_long)
        failToWrite(m_path, error.value());
    if (exists && !fs::is_regular_file(m_path, error))
        throw Error("cannot write " + m_path + ": it is a folder, a device or a broken link; name an ordinary file");
    if (exists && m_overwrite == Overwrite::No)
        refuseExisting(m_path);

    m_hiddenPath = fmt::format("{}/.warpline-{}-{}", folderOf(m_path), ::getpid(), unixNow());
    Descriptor descriptor(::open(m_hiddenPath.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!descriptor)
        failToWrite(m_path, errno);
    return {std::move(descriptor), m_path};
}

void OutputFile::publish()
{
    m_file.sync();
    if (m_overwrite == Overwrite::No) {
        // A link fails if the name was taken meanwhile, on NFS too. Some file systems have none: look, then rename.
        if (::link(m_hiddenPath.c_str(), m_path.c_str()) == 0)
            return;
        if (::access(m_path.c_str(), F_OK) == 0)
            refuseExisting(m_path);
    }
    if (std::rename(m_hiddenPath.c_str(), m_path.c_str()) != 0)
        failToWrite(m_path, errno);
}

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
        if (std::string_view(rest).starts_with(".wlt"))
            next = std::max(next, std::uint64_t{number} + 1);
    }
    return (fs::path(folder) / fmt::format("{}{:03}.wlt", prefix, next)).lexically_normal();
}

} // namespace warpline
